libsimulator_a_SOURCES = \
	simulator/comparison.c simulator/comparison.h \
	simulator/logs/site.c simulator/logs/site.h \
	simulator/logs/site_apps.c simulator/logs/site_apps.h \
	simulator/logs/site_files.c simulator/logs/site_files.h \
	simulator/logs/site_jobs.c simulator/logs/site_jobs.h \
	simulator/logs/site_stream.c \
	simulator/logs/site_types.h \
	simulator/model/admission.c simulator/model/admission.h \
	simulator/model/backfill.c simulator/model/backfill.h \
	simulator/model/cluster.c simulator/model/cluster.h \
	simulator/model/heap.c simulator/model/heap.h \
	simulator/model/jobs.c simulator/model/jobs.h \
	simulator/model/monitor.c simulator/model/monitor.h \
	simulator/model/state.h \
	simulator/model/storage.c simulator/model/storage.h \
	simulator/model/summary.c simulator/model/summary.h \
	simulator/model/types.c simulator/model/types.h \
	simulator/random.c simulator/random.h \
	simulator/workload/generate.c simulator/workload/generate.h \
	simulator/workload/trace.c simulator/workload/trace.h \
	simulator/workload/warm_up.c simulator/workload/warm_up.h \
	simulator/workload/workload.c simulator/workload/workload.h
