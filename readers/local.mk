libreaders_a_SOURCES = \
	readers/config.c readers/config.h \
	readers/reader.h \
	readers/records.h
