bin_PROGRAMS = iogate
iogate_SOURCES = \
	cli/apps/apps.c cli/apps/apps.h \
	cli/apps/keys.c \
	cli/apps/list.c \
	cli/apps/mine.c cli/apps/mine.h \
	cli/apps/mine_finish.c \
	cli/apps/override.c \
	cli/apps/signature.c \
	cli/cli.c cli/cli.h \
	cli/commands.h \
	cli/gate/advise.c \
	cli/gate/assess.c \
	cli/gate/assess_inputs.c cli/gate/assess_inputs.h \
	cli/gate/backtest.c \
	cli/gate/calibrate.c \
	cli/gate/decisions.c cli/gate/decisions.h \
	cli/gate/held.c \
	cli/gate/jobid.c cli/gate/jobid.h \
	cli/gate/mode.c \
	cli/gate/release.c \
	cli/gate/reload.c \
	cli/gate/replay.c cli/gate/replay.h \
	cli/gate/replay_decisions.c \
	cli/gate/replay_policies.c \
	cli/gate/waits.c \
	cli/gate/why.c \
	cli/gate/why_user.c cli/gate/why_user.h \
	cli/health/heatmap.c cli/health/heatmap.h \
	cli/health/load.c \
	cli/health/metrics.c \
	cli/health/status.c \
	cli/health/throttle.c \
	cli/health/top.c \
	cli/history/import.c \
	cli/history/jobs.c \
	cli/history/prune.c \
	cli/history/query.c \
	cli/history/traffic.c \
	cli/history/traffic_jobs.c \
	cli/history/traffic_targets.c \
	cli/history/traffic_views.h \
	cli/main.c \
	cli/output/cell.c cli/output/cell.h \
	cli/output/listing.c cli/output/listing.h \
	cli/output/progress.c cli/output/progress.h \
	cli/output/table.c cli/output/table.h \
	cli/output/terminal.c cli/output/terminal.h \
	cli/range.c cli/range.h \
	cli/simulate/generate.c \
	cli/simulate/simulate.c \
	cli/storage/classify.c \
	cli/storage/diagnose.c \
	cli/storage/probe.c \
	cli/storage/report.c \
	cli/storage/stragglers.c \
	cli/storage/trend_views.c cli/storage/trend_views.h \
	cli/storage/trends.c
