# The part of iogated that starts no thread, which the unit tests link too.
TRACKING_FILES = \
	daemon/complaint.c daemon/complaint.h \
	daemon/conditions.c \
	daemon/instant.c daemon/instant.h \
	daemon/meter.c daemon/meter.h \
	daemon/peaks.c daemon/peaks.h \
	daemon/queue.c daemon/queue.h \
	daemon/recall.c daemon/recall.h \
	daemon/survey.c daemon/survey.h \
	daemon/tracker.c daemon/tracker.h daemon/tracker_parts.h \
	daemon/trail.c daemon/trail.h

sbin_PROGRAMS += iogated
iogated_SOURCES = \
	$(TRACKING_FILES) \
	daemon/command.c \
	daemon/feed.c daemon/feed.h \
	daemon/main.c \
	daemon/notify.c daemon/notify.h \
	daemon/options.c daemon/options.h \
	daemon/recorder.c daemon/recorder.h \
	daemon/relay.c daemon/relay.h \
	daemon/source.c daemon/source.h \
	daemon/sources.c daemon/sources.h \
	daemon/spool.c daemon/spool.h \
	daemon/stdin.c \
	daemon/web.c
iogate_SOURCES += cli/heatmap.c cli/heatmap.h cli/osts.c cli/osts.h cli/cmd_load.c cli/cmd_status.c

UNIT_TESTS += tests/unit/tracker
tests_unit_tracker_SOURCES = tests/unit/tracker.c $(TRACKING_FILES)
SCRIPT_TESTS += tests/cli/iogated.t
TEST_HELPERS += tests/helpers/heartbeat
tests_helpers_heartbeat_SOURCES = tests/helpers/heartbeat.c
UNIT_TESTS += tests/unit/conditions
tests_unit_conditions_SOURCES = tests/unit/conditions.c $(TRACKING_FILES)

noinst_PROGRAMS += contrib/bench/osts
contrib_bench_osts_SOURCES = contrib/bench/osts.c

SCRIPT_TESTS += tests/cli/monitoring.t tests/cli/prometheus.t
TEST_HELPERS += tests/helpers/decide tests/helpers/monitored
tests_helpers_decide_SOURCES = tests/helpers/decide.c
tests_helpers_monitored_SOURCES = tests/helpers/monitored.c
UNIT_TESTS += tests/unit/reader_matrix
tests_unit_reader_matrix_SOURCES = tests/unit/reader_matrix.c
