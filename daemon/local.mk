sbin_PROGRAMS = iogated
iogated_SOURCES = daemon/main.c
iogated_LDADD = $(LDADD) $(SYSTEMD_LIBS)

# An archive, so that the unit tests can link its parts.
libdaemon_a_SOURCES = \
	daemon/forecast/forecaster.c daemon/forecast/forecaster.h \
	daemon/history/record_queue.c daemon/history/record_queue.h \
	daemon/history/recorder.c daemon/history/recorder.h \
	daemon/history/spool_folder.c daemon/history/spool_folder.h \
	daemon/load/job_entries.c daemon/load/job_entries.h \
	daemon/load/jobs.c daemon/load/jobs.h \
	daemon/load/kb_refresh.c daemon/load/kb_refresh.h \
	daemon/load/last_samples.c daemon/load/last_samples.h \
	daemon/load/metadata.c daemon/load/metadata.h \
	daemon/load/moving_rate.c daemon/load/moving_rate.h \
	daemon/load/peaks.c daemon/load/peaks.h \
	daemon/load/slowness.c daemon/load/slowness.h \
	daemon/load/sstat_poller.c daemon/load/sstat_poller.h \
	daemon/load/tracked_ost.h \
	daemon/load/tracker.c daemon/load/tracker.h \
	daemon/load/warm_start.c daemon/load/warm_start.h \
	daemon/options.c daemon/options.h \
	daemon/sources/command.c \
	daemon/sources/line_pipe.c daemon/sources/line_pipe.h \
	daemon/sources/output.c daemon/sources/output.h \
	daemon/sources/source.c daemon/sources/source.h \
	daemon/sources/source_types.h \
	daemon/sources/sources.c daemon/sources/sources.h \
	daemon/sources/spool.c \
	daemon/sources/stdin.c \
	daemon/sources/web.c \
	daemon/throttle/round.c daemon/throttle/round.h \
	daemon/throttle/tbf.c daemon/throttle/tbf.h \
	daemon/throttle/throttler.c daemon/throttle/throttler.h
