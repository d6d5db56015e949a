libanalysis_a_SOURCES = \
	analysis/gate/advice.c analysis/gate/advice.h \
	analysis/gate/advice_accuracy.c analysis/gate/advice_accuracy.h \
	analysis/gate/assessment.c analysis/gate/assessment.h \
	analysis/gate/assessment_text.c analysis/gate/assessment_text.h \
	analysis/gate/backtest.c analysis/gate/backtest.h \
	analysis/gate/burst_timing.c analysis/gate/burst_timing.h \
	analysis/gate/calibrate.c analysis/gate/calibrate.h \
	analysis/gate/enforcement_gain.c analysis/gate/enforcement_gain.h \
	analysis/gate/replay.c analysis/gate/replay.h \
	analysis/gate/replay_workload.c analysis/gate/replay_workload.h \
	analysis/gate/slowdown.c analysis/gate/slowdown.h \
	analysis/gate/slowdown_bound.c analysis/gate/slowdown_bound.h \
	analysis/gate/top_users.c analysis/gate/top_users.h \
	analysis/gate/traffic_balance.c analysis/gate/traffic_balance.h \
	analysis/gate/waits.c analysis/gate/waits.h \
	analysis/probe/barrier.c analysis/probe/barrier.h \
	analysis/probe/burst.c analysis/probe/burst.h \
	analysis/probe/levels.c analysis/probe/levels.h \
	analysis/probe/probe.c analysis/probe/probe.h \
	analysis/probe/quartiles.c analysis/probe/quartiles.h \
	analysis/probe/targets.c analysis/probe/targets.h \
	analysis/report/applications.c \
	analysis/report/decisions.c \
	analysis/report/heat_map.c \
	analysis/report/html.c analysis/report/html.h \
	analysis/report/phrases.c analysis/report/phrases.h \
	analysis/report/plot.h \
	analysis/report/plot_scale.c analysis/report/plot_scale.h \
	analysis/report/plot_svg.c \
	analysis/report/plot_terminal.c \
	analysis/report/png.c analysis/report/png.h \
	analysis/report/report.c analysis/report/report.h \
	analysis/report/sections.h \
	analysis/report/signature_plot.c analysis/report/signature_plot.h \
	analysis/report/storage.c \
	analysis/report/users.c \
	analysis/report/verdict.c \
	analysis/storage/diagnosis.c analysis/storage/diagnosis.h \
	analysis/storage/latency.c analysis/storage/latency.h \
	analysis/storage/named_queries.c analysis/storage/named_queries.h \
	analysis/storage/neighbours.c analysis/storage/neighbours.h \
	analysis/storage/observations.c analysis/storage/observations.h \
	analysis/storage/observations_table.c \
	analysis/storage/ost_times.c analysis/storage/ost_times.h \
	analysis/storage/regime.c analysis/storage/regime.h \
	analysis/storage/storms.c analysis/storage/storms.h \
	analysis/storage/straggler_evidence.c analysis/storage/straggler_evidence.h \
	analysis/storage/stragglers.c analysis/storage/stragglers.h \
	analysis/storage/top.c analysis/storage/top.h \
	analysis/storage/top_names.c analysis/storage/top_names.h \
	analysis/storage/top_sources.c analysis/storage/top_sources.h \
	analysis/storage/top_unnamed.c analysis/storage/top_unnamed.h \
	analysis/storage/traffic_totals.c analysis/storage/traffic_totals.h \
	analysis/storage/trend.c analysis/storage/trend.h
