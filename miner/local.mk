libminer_a_SOURCES = \
	miner/aid.c \
	miner/bursts.c miner/bursts.h \
	miner/footprint.c miner/footprint.h \
	miner/kept.c miner/kept.h \
	miner/math/median.c miner/math/median.h \
	miner/math/optics.c miner/math/optics.h \
	miner/math/wavelet.c miner/math/wavelet.h \
	miner/measured.c miner/measured.h \
	miner/measured_jobs.c miner/measured_jobs.h \
	miner/measured_shape.c miner/measured_shape.h \
	miner/measured_store.c miner/measured_store.h \
	miner/method.h \
	miner/miner.c miner/miner.h \
	miner/publish.c miner/publish.h \
	miner/result_file.c miner/result_file.h \
	miner/runs.c miner/runs.h \
	miner/samples.c miner/samples.h \
	miner/scope.c miner/scope.h \
	miner/shards.c miner/shards.h \
	miner/totals.c miner/totals.h \
	miner/train.c miner/train.h \
	miner/verdict.c miner/verdict.h
iogate_SOURCES += cli/cmd_apps.c cli/cmd_mine.c
iogate_SOURCES += cli/apps.h cli/apps_keys.c cli/apps_list.c cli/apps_override.c
iogate_SOURCES += cli/cmd_prune.c cli/mine.h cli/mine_conclude.c cli/mine_slurm.c
iogate_SOURCES += cli/progress.c cli/progress.h

UNIT_TESTS += tests/unit/miner
tests_unit_miner_SOURCES = tests/unit/miner.c
TEST_HELPERS += tests/helpers/mathtool
tests_helpers_mathtool_SOURCES = tests/helpers/mathtool.c
SCRIPT_TESTS += tests/cli/apps.t tests/cli/mine.t tests/cli/miner-math.t
SCRIPT_TESTS += tests/cli/measured.t tests/cli/prune.t
UNIT_TESTS += tests/unit/kb_older
tests_unit_kb_older_SOURCES = tests/unit/kb_older.c

libminer_a_SOURCES += \
	miner/attribution/anchors.c \
	miner/attribution/attribution.c \
	miner/attribution/census.c \
	miner/attribution/claim.h \
	miner/attribution/contest.c \
	miner/attribution/contest.h \
	miner/attribution/events.c \
	miner/attribution/events.h \
	miner/attribution/evidence.c \
	miner/attribution/findings.h \
	miner/attribution/fit.c \
	miner/attribution/grouping.c \
	miner/attribution/history.c \
	miner/attribution/history.h \
	miner/attribution/layers.c \
	miner/attribution/layers.h \
	miner/attribution/measure.c \
	miner/attribution/period.c \
	miner/attribution/pieces.c \
	miner/attribution/pieces.h \
	miner/attribution/pools.c \
	miner/attribution/pools.h \
	miner/attribution/pulses.c \
	miner/attribution/pulses.h \
	miner/attribution/shape.c \
	miner/attribution/shape.h \
	miner/attribution/slice.c \
	miner/attribution/slice.h \
	miner/attribution/trains.c \
	miner/attribution/trial.c \
	miner/attribution/workers.c \
	miner/attribution/workers.h
SCRIPT_TESTS +=
UNIT_TESTS += tests/unit/attribution
tests_unit_attribution_SOURCES = tests/unit/attribution.c
SCRIPT_TESTS += tests/cli/attribution.t tests/cli/campaigns.t

# For the analyses
libminer_a_SOURCES += \
	miner/math/density.c miner/math/density.h \
	miner/profiled.c miner/profiled.h
