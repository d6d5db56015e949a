# A program NAME is built from NAME.c. Unit tests use cmocka, and scripts sharness; both speak TAP.
UNIT_TESTS = \
	tests/unit/appkey \
	tests/unit/attribution \
	tests/unit/burst_timing \
	tests/unit/calibrate \
	tests/unit/cluster \
	tests/unit/common \
	tests/unit/conditions \
	tests/unit/enforcement_gain \
	tests/unit/job_load \
	tests/unit/kb_block \
	tests/unit/kb_jobstats \
	tests/unit/kb_older \
	tests/unit/kb_store \
	tests/unit/kb_traffic \
	tests/unit/loadtable \
	tests/unit/loadtable_extension \
	tests/unit/miner \
	tests/unit/plot \
	tests/unit/policy_aid \
	tests/unit/policy_campaigns \
	tests/unit/policy_default \
	tests/unit/policy_exemptions \
	tests/unit/policy_gate \
	tests/unit/policy_match \
	tests/unit/reader_counters \
	tests/unit/reader_formats \
	tests/unit/reader_input \
	tests/unit/reader_lustre \
	tests/unit/reader_matrix \
	tests/unit/reader_sacct \
	tests/unit/reader_squeue \
	tests/unit/reader_times \
	tests/unit/signature \
	tests/unit/site \
	tests/unit/statefiles \
	tests/unit/tags \
	tests/unit/top \
	tests/unit/tracker

TEST_HELPERS = \
	tests/helpers/contended-site \
	tests/helpers/decide \
	tests/helpers/heartbeat \
	tests/helpers/journal-starts \
	tests/helpers/mathtool \
	tests/helpers/monitored

SCRIPT_TESTS = \
	tests/cli/advice.t \
	tests/cli/apps.t \
	tests/cli/assess.t \
	tests/cli/attribution.t \
	tests/cli/campaigns.t \
	tests/cli/cases.t \
	tests/cli/classify.t \
	tests/cli/control.t \
	tests/cli/corrections.t \
	tests/cli/diagnose.t \
	tests/cli/doctor.t \
	tests/cli/exports.t \
	tests/cli/forecast.t \
	tests/cli/generate.t \
	tests/cli/import.t \
	tests/cli/includes.t \
	tests/cli/installed.t \
	tests/cli/interface.t \
	tests/cli/iogated.t \
	tests/cli/job-operations.t \
	tests/cli/limits.t \
	tests/cli/mean-demand.t \
	tests/cli/measured.t \
	tests/cli/mine.t \
	tests/cli/miner-math.t \
	tests/cli/monitoring.t \
	tests/cli/probe.t \
	tests/cli/prometheus.t \
	tests/cli/prune.t \
	tests/cli/query.t \
	tests/cli/quick-start.t \
	tests/cli/released.t \
	tests/cli/report.t \
	tests/cli/setup.t \
	tests/cli/signature.t \
	tests/cli/simulate.t \
	tests/cli/tables.t \
	tests/cli/tally.t \
	tests/cli/throttle.t \
	tests/cli/top.t \
	tests/cli/traffic.t \
	tests/cli/trends.t

SLURM_TESTS = \
	tests/slurm/advise.t \
	tests/slurm/campaigns.t \
	tests/slurm/demo.t \
	tests/slurm/forecast.t \
	tests/slurm/gate-faults.t \
	tests/slurm/gate-jobs.t \
	tests/slurm/gate-names.t \
	tests/slurm/gate.t \
	tests/slurm/host.t \
	tests/slurm/import-sacct.t \
	tests/slurm/main-job.t \
	tests/slurm/mine-slurm.t \
	tests/slurm/operations.t \
	tests/slurm/options.t \
	tests/slurm/probe.t \
	tests/slurm/site-factor.t \
	tests/slurm/throttle.t \
	tests/slurm/top.t

tests_unit_reader_lustre_CPPFLAGS = $(AM_CPPFLAGS) -DTEST_DATA='"$(abs_srcdir)/tests/data"'

if HAVE_SLURM
SCRIPT_TESTS += $(SLURM_TESTS)
TEST_HELPERS += tests/slurm/write-snapshot tests/slurm/write-table tests/slurm/hang.so
tests_slurm_hang_so_SOURCES = tests/slurm/hang.c
tests_slurm_hang_so_LDADD = -ldl
tests_slurm_hang_so_LINK = $(PLUGIN_LINK)

# It leaves out what it does not call of Slurm's, which only a fixed-address program can.
UNIT_TESTS += tests/slurm/plugin
tests_slurm_plugin_CPPFLAGS = $(PLUGIN_CPPFLAGS)
tests_slurm_plugin_LDADD = libplugin.a $(CONTROLLER_ARCHIVES) $(CMOCKA_LIBS)
tests_slurm_plugin_LDFLAGS = -no-pie -Wl,--unresolved-symbols=ignore-in-object-files \
	-Wl,--wrap=clock_gettime
endif
