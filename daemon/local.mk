sbin_PROGRAMS = iogated
iogated_SOURCES = daemon/main.c
iogated_LDADD = $(LDADD) $(SYSTEMD_LIBS)

# An archive, so that the unit tests can link its parts.
libdaemon_a_SOURCES = \
	daemon/history/queue.c daemon/history/queue.h \
	daemon/history/recorder.c daemon/history/recorder.h \
	daemon/load/conditions.c \
	daemon/load/kb_refresh.c daemon/load/kb_refresh.h \
	daemon/load/last_samples.c daemon/load/last_samples.h \
	daemon/load/meter.c daemon/load/meter.h \
	daemon/load/peaks.c daemon/load/peaks.h \
	daemon/load/tracker.c daemon/load/tracker.h \
	daemon/load/tracker_parts.h \
	daemon/load/warm_start.c daemon/load/warm_start.h \
	daemon/options.c daemon/options.h \
	daemon/relay.c daemon/relay.h \
	daemon/sources/command.c \
	daemon/sources/feed.c daemon/sources/feed.h \
	daemon/sources/source.c daemon/sources/source.h \
	daemon/sources/sources.c daemon/sources/sources.h \
	daemon/sources/spool.c daemon/sources/spool.h \
	daemon/sources/stdin.c \
	daemon/sources/web.c
