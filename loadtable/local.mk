libloadtable_a_SOURCES = \
	loadtable/histogram.c loadtable/histogram.h \
	loadtable/layout.c loadtable/layout.h \
	loadtable/name.c loadtable/name.h \
	loadtable/reader.c loadtable/reader.h \
	loadtable/view.c loadtable/view.h \
	loadtable/writer.c loadtable/writer.h
