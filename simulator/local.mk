libsimulator_a_SOURCES = \
	simulator/cluster.h \
	simulator/site.c simulator/site.h \
	simulator/site_apps.c \
	simulator/site_files.c simulator/site_files.h \
	simulator/site_jobs.c \
	simulator/site_model.h \
	simulator/site_storage.c simulator/site_storage.h \
	simulator/site_stream.c
iogate_SOURCES += cli/cmd_generate.c

UNIT_TESTS += tests/unit/site
tests_unit_site_SOURCES = tests/unit/site.c
SCRIPT_TESTS += tests/cli/generate.t
