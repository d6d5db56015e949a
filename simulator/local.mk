libsimulator_a_SOURCES = \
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

libsimulator_a_SOURCES += \
	simulator/cluster.c simulator/cluster.h \
	simulator/cluster_jobs.c \
	simulator/cluster_keeper.c simulator/cluster_keeper.h \
	simulator/cluster_model.h \
	simulator/cluster_queue.c \
	simulator/cluster_storage.c simulator/cluster_storage.h \
	simulator/cluster_summary.c simulator/cluster_summary.h \
	simulator/workload.c simulator/workload.h \
	simulator/workload_learn.c \
	simulator/workload_parts.h \
	simulator/workload_trace.c
iogate_SOURCES += cli/cmd_simulate.c

noinst_PROGRAMS += contrib/bench/site
contrib_bench_site_SOURCES = contrib/bench/site.c
UNIT_TESTS += tests/unit/cluster
tests_unit_cluster_SOURCES = tests/unit/cluster.c
SCRIPT_TESTS += tests/cli/simulate.t
