libreaders_a_SOURCES = \
	readers/config.c readers/config.h \
	readers/counters.c readers/counters.h \
	readers/decode.c \
	readers/format.h \
	readers/lctl.c \
	readers/lines.c readers/lines.h \
	readers/lmt.c \
	readers/lustre_files.c \
	readers/number.c readers/number.h \
	readers/reader.c readers/reader.h \
	readers/records.h \
	readers/sacct.c \
	readers/sacct_job.c readers/sacct_job.h \
	readers/stream.c readers/stream.h \
	readers/table.c readers/table.h \
	readers/timestamp.c readers/timestamp.h \
	readers/traffic_csv.c \
	readers/zone.c readers/zone.h
