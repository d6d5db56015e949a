EXTRA_DIST += plugin/check-entry-points

if HAVE_SLURM
# What the controller plugins are made of. Each links only the members that it uses.
noinst_LIBRARIES += libplugin.a
libplugin_a_SOURCES = \
	plugin/books.c plugin/books.h \
	plugin/catalog.c plugin/catalog.h \
	plugin/compat.h \
	plugin/declared.c plugin/declared.h \
	plugin/dispatch.c plugin/dispatch.h \
	plugin/features.c plugin/features.h \
	plugin/fit.c plugin/fit.h \
	plugin/inputs.c plugin/inputs.h \
	plugin/jobrec.c plugin/jobrec.h \
	plugin/labels.c plugin/labels.h \
	plugin/logging.c plugin/logging.h \
	plugin/options.c plugin/options.h \
	plugin/outbox.c plugin/outbox.h \
	plugin/plans.c plugin/plans.h \
	plugin/ranking.c plugin/ranking.h \
	plugin/sweep.c plugin/sweep.h \
	plugin/worker.c plugin/worker.h
PLUGIN_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(SLURM_SOURCE)
libplugin_a_CPPFLAGS = $(PLUGIN_CPPFLAGS)

# Lazy binding comes last, to override a distribution's -z now: Slurm relies on it.
# nodelete keeps the code mapped under a thread that fini had to abandon.
PLUGIN_LINK = $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,lazy,-z,nodelete -o $@

slurmplugindir = $(libdir)/iogate/slurm
slurmplugin_PROGRAMS = plugins/burst_buffer_iogate.so plugins/job_submit_iogate.so \
	plugins/site_factor_iogate.so plugins/spank_iogate.so

plugins_burst_buffer_iogate_so_SOURCES = plugin/burst_buffer.c
plugins_burst_buffer_iogate_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
plugins_burst_buffer_iogate_so_LDADD = libplugin.a $(CONTROLLER_ARCHIVES)
plugins_burst_buffer_iogate_so_LINK = $(PLUGIN_LINK)

plugins_job_submit_iogate_so_SOURCES = plugin/job_submit.c
plugins_job_submit_iogate_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
plugins_job_submit_iogate_so_LDADD = libplugin.a $(CONTROLLER_ARCHIVES)
plugins_job_submit_iogate_so_LINK = $(PLUGIN_LINK)

plugins_site_factor_iogate_so_SOURCES = plugin/site_factor.c
plugins_site_factor_iogate_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
plugins_site_factor_iogate_so_LDADD = libplugin.a $(CONTROLLER_ARCHIVES)
plugins_site_factor_iogate_so_LINK = $(PLUGIN_LINK)

plugins_spank_iogate_so_SOURCES = plugin/spank.c
plugins_spank_iogate_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
plugins_spank_iogate_so_LDADD = libexchange.a libcommon.a
plugins_spank_iogate_so_LINK = $(PLUGIN_LINK)

noinst_DATA = plugins/entry-points.checked
MOSTLYCLEANFILES = plugins/entry-points.checked
plugins/entry-points.checked: $(slurmplugin_PROGRAMS)
	$(AM_V_GEN)$(srcdir)/plugin/check-entry-points $(SLURM_SOURCE) $(slurmplugin_PROGRAMS) && touch $@

TEST_HELPERS += tests/slurm/write-snapshot
tests_slurm_write_snapshot_SOURCES = tests/slurm/write-snapshot.c
TEST_HELPERS += tests/slurm/write-table
tests_slurm_write_table_SOURCES = tests/slurm/write-table.c
TEST_HELPERS += tests/slurm/dead-directory.so
tests_slurm_dead_directory_so_SOURCES = tests/slurm/dead-directory.c
tests_slurm_dead_directory_so_LDADD = -ldl
tests_slurm_dead_directory_so_LINK = $(PLUGIN_LINK)
SCRIPT_TESTS += tests/slurm/gate-names.t tests/slurm/mine-slurm.t
TEST_HELPERS += contrib/bench/hook contrib/bench/submit
contrib_bench_hook_SOURCES = contrib/bench/hook.c
contrib_bench_hook_LDADD = libplugin.a $(CONTROLLER_ARCHIVES)
contrib_bench_submit_SOURCES = contrib/bench/submit.c
contrib_bench_submit_CPPFLAGS = $(PLUGIN_CPPFLAGS)
contrib_bench_submit_LDADD = libcommon.a -ldl
SCRIPT_TESTS += tests/slurm/gate.t tests/slurm/gate-jobs.t tests/slurm/gate-faults.t \
	tests/slurm/options.t
endif
