libloadtable_a_SOURCES = \
	loadtable/extension.c loadtable/extension.h \
	loadtable/histogram.c loadtable/histogram.h \
	loadtable/layout.c loadtable/layout.h \
	loadtable/name.c loadtable/name.h \
	loadtable/object.c loadtable/object.h \
	loadtable/reader.c loadtable/reader.h \
	loadtable/view.c loadtable/view.h \
	loadtable/writer.c loadtable/writer.h
