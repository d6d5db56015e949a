EXTRA_DIST += plugin/check-entry-points

if HAVE_SLURM
# What the controller plugins are made of. Each links only the members that it uses.
noinst_LIBRARIES += libplugin.a
libplugin_a_SOURCES = \
	plugin/backfill_plan.c plugin/backfill_plan.h \
	plugin/compat.h \
	plugin/declared.c plugin/declared.h \
	plugin/dispatch.c plugin/dispatch.h \
	plugin/features.c plugin/features.h \
	plugin/gate_state.c plugin/gate_state.h \
	plugin/inputs.c plugin/inputs.h \
	plugin/job_reason.c plugin/job_reason.h \
	plugin/jobrec.c plugin/jobrec.h \
	plugin/journal_queue.c plugin/journal_queue.h \
	plugin/listed_users.c plugin/listed_users.h \
	plugin/logging.c plugin/logging.h \
	plugin/options.c plugin/options.h \
	plugin/queued_nodes.c plugin/queued_nodes.h \
	plugin/ranking.c plugin/ranking.h \
	plugin/reconcile.c plugin/reconcile.h \
	plugin/released_tasks.c plugin/released_tasks.h \
	plugin/uid_index.c plugin/uid_index.h \
	plugin/user_lookup.c plugin/user_lookup.h \
	plugin/will_run.c plugin/will_run.h \
	plugin/will_run_cache.c plugin/will_run_cache.h \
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
plugins_spank_iogate_so_LDADD = libstatefiles.a libcommon.a
plugins_spank_iogate_so_LINK = $(PLUGIN_LINK)

noinst_DATA = plugins/entry-points.checked
MOSTLYCLEANFILES = plugins/entry-points.checked
plugins/entry-points.checked: $(slurmplugin_PROGRAMS)
	$(AM_V_GEN)$(srcdir)/plugin/check-entry-points $(SLURM_SOURCE) $(slurmplugin_PROGRAMS) && touch $@
endif
