libsimulator_a_SOURCES = \
	simulator/logs/site.c simulator/logs/site.h \
	simulator/logs/site_apps.c \
	simulator/logs/site_files.c simulator/logs/site_files.h \
	simulator/logs/site_jobs.c \
	simulator/logs/site_model.h \
	simulator/logs/site_storage.c simulator/logs/site_storage.h \
	simulator/logs/site_stream.c \
	simulator/model/admission.c simulator/model/admission.h \
	simulator/model/backfill.c \
	simulator/model/cluster.c simulator/model/cluster.h \
	simulator/model/cluster_model.h \
	simulator/model/jobs.c \
	simulator/model/storage.c simulator/model/storage.h \
	simulator/model/summary.c simulator/model/summary.h \
	simulator/workload/trace.c \
	simulator/workload/warm_up.c \
	simulator/workload/workload.c simulator/workload/workload.h \
	simulator/workload/workload_parts.h
