noinst_PROGRAMS = contrib/bench/decide
noinst_PROGRAMS += contrib/bench/dump
noinst_PROGRAMS += contrib/bench/match
noinst_PROGRAMS += contrib/bench/osts
noinst_PROGRAMS += contrib/bench/site
noinst_PROGRAMS += contrib/bench/storage

if HAVE_SLURM
TEST_HELPERS += contrib/bench/hook contrib/bench/submit
contrib_bench_hook_LDADD = libplugin.a $(CONTROLLER_ARCHIVES)
contrib_bench_submit_CPPFLAGS = $(PLUGIN_CPPFLAGS)
contrib_bench_submit_LDADD = libcommon.a -ldl
endif
