# Each subject adds a paragraph of its own.
libanalysis_a_SOURCES =

# Slowdowns, calibration and advice
libanalysis_a_SOURCES += \
	analysis/advice.c analysis/advice.h \
	analysis/calibrate.c analysis/calibrate.h \
	analysis/capacity.c analysis/capacity.h \
	analysis/hindsight.c analysis/hindsight.h \
	analysis/history.c analysis/history.h \
	analysis/pace.c analysis/pace.h \
	analysis/shortfall.c analysis/shortfall.h \
	analysis/slowdown.c analysis/slowdown.h
iogate_SOURCES += \
	cli/cmd_advise.c \
	cli/cmd_calibrate.c \
	cli/cmd_replay.c cli/replay.h cli/replay_decisions.c cli/replay_policies.c \
	cli/range.c cli/range.h
TEST_HELPERS += tests/helpers/contended-site tests/helpers/journal-starts
tests_helpers_contended_site_SOURCES = tests/helpers/contended-site.c
tests_helpers_journal_starts_SOURCES = tests/helpers/journal-starts.c
SCRIPT_TESTS += tests/cli/advice.t
UNIT_TESTS += tests/unit/calibrate tests/unit/pace
tests_unit_calibrate_SOURCES = tests/unit/calibrate.c
tests_unit_pace_SOURCES = tests/unit/pace.c
if HAVE_SLURM
SCRIPT_TESTS += tests/slurm/advise.t
endif

# Darshan logs: diagnosis and queries
libanalysis_a_SOURCES += \
	analysis/diagnosis.c analysis/diagnosis.h \
	analysis/named_queries.c analysis/named_queries.h \
	analysis/neighbours.c analysis/neighbours.h \
	analysis/ost_times.c analysis/ost_times.h
iogate_SOURCES += cli/cmd_diagnose.c cli/cmd_query.c
SCRIPT_TESTS += tests/cli/diagnose.t tests/cli/query.t

# Probes and stragglers
libanalysis_a_SOURCES += \
	analysis/probe/burst.c analysis/probe/burst.h \
	analysis/probe/levels.c analysis/probe/levels.h \
	analysis/probe/places.c analysis/probe/places.h \
	analysis/probe/probe.c analysis/probe/probe.h \
	analysis/probe/spread.c analysis/probe/spread.h \
	analysis/probe/team.c analysis/probe/team.h \
	analysis/straggler_evidence.c analysis/straggler_evidence.h \
	analysis/stragglers.c analysis/stragglers.h
iogate_SOURCES += cli/cmd_probe.c cli/cmd_stragglers.c
SCRIPT_TESTS += tests/cli/probe.t
if HAVE_SLURM
SCRIPT_TESTS += tests/slurm/probe.t
endif

# Plots
libanalysis_a_SOURCES += \
	analysis/plot.h analysis/plot_svg.c analysis/plot_terminal.c \
	analysis/plot_scale.c analysis/plot_scale.h \
	analysis/signature_plot.c analysis/signature_plot.h
UNIT_TESTS += tests/unit/plot
tests_unit_plot_SOURCES = tests/unit/plot.c

# Trends and latency classes
libanalysis_a_SOURCES += \
	analysis/latency.c analysis/latency.h \
	analysis/observations.c analysis/observations.h analysis/observations_table.c \
	analysis/regime.c analysis/regime.h \
	analysis/trend.c analysis/trend.h
iogate_SOURCES += cli/cmd_classify.c cli/cmd_trends.c cli/trend_views.c cli/trend_views.h
SCRIPT_TESTS += tests/cli/classify.t tests/cli/trends.t

# The report
libanalysis_a_SOURCES += \
	analysis/report/applications.c \
	analysis/report/decisions.c \
	analysis/report/heat_map.c \
	analysis/report/png.c analysis/report/png.h \
	analysis/report/report.c analysis/report/report.h \
	analysis/report/sections.h \
	analysis/report/storage.c
iogate_SOURCES += cli/cmd_report.c
SCRIPT_TESTS += tests/cli/report.t
