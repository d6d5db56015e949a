sbin_PROGRAMS += iogated
iogated_SOURCES = \
	daemon/command.c \
	daemon/complaint.c daemon/complaint.h \
	daemon/feed.c daemon/feed.h \
	daemon/instant.c daemon/instant.h \
	daemon/main.c \
	daemon/notify.c daemon/notify.h \
	daemon/options.c daemon/options.h \
	daemon/recall.c daemon/recall.h \
	daemon/recorder.c daemon/recorder.h \
	daemon/source.c daemon/source.h \
	daemon/sources.c daemon/sources.h \
	daemon/spool.c daemon/spool.h \
	daemon/stdin.c \
	daemon/tracker.c daemon/tracker.h \
	daemon/trail.c daemon/trail.h \
	daemon/web.c
iogate_SOURCES += cli/cmd_load.c cli/cmd_status.c

UNIT_TESTS += tests/unit/tracker
tests_unit_tracker_SOURCES = tests/unit/tracker.c \
	daemon/complaint.c daemon/tracker.c daemon/trail.c
SCRIPT_TESTS += tests/cli/iogated.t
TEST_HELPERS += tests/helpers/heartbeat
tests_helpers_heartbeat_SOURCES = tests/helpers/heartbeat.c
