# The one, non-recursive makefile. Each folder lists its files in its local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) $(DEPS_CFLAGS) \
	-DIOGATE_DEFAULT_STATE='"$(localstatedir)/lib/iogate"' \
	-DIOGATE_DEFAULT_CONFIG='"$(sysconfdir)/iogate/iogate.yaml"' \
	-DIOGATE_PLUGIN_DIR='"$(libdir)/iogate/slurm"'
# Hidden and position-independent throughout, because the plugins link the same archives.
AM_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)
ARFLAGS = cr

# In dependency order: an archive may use those after it, never those before it.
CONTROLLER_ARCHIVES = libpolicy.a libloadtable.a libstatefiles.a libcommon.a
ARCHIVES = libdaemon.a libadmin.a libanalysis.a libsimulator.a libminer.a libknowledgebase.a \
	libreaders.a $(CONTROLLER_ARCHIVES)
noinst_LIBRARIES = $(ARCHIVES)
LDADD = $(ARCHIVES) $(DEPS_LIBS) $(CMOCKA_IF_TEST)

EXTRA_DIST = README.md contrib docs etc tests
AM_DISTCHECK_CONFIGURE_FLAGS = $(addprefix --with-slurm-source=,$(SLURM_SOURCE))

include common/local.mk
include statefiles/local.mk
include loadtable/local.mk
include policy/local.mk
include plugin/local.mk
include readers/local.mk
include knowledgebase/local.mk
include miner/local.mk
include simulator/local.mk
include analysis/local.mk
include admin/local.mk
include daemon/local.mk
include cli/local.mk
include etc/local.mk
include tests/local.mk
include contrib/bench/local.mk

check_PROGRAMS = $(TEST_HELPERS)
TESTS = $(SCRIPT_TESTS)
if HAVE_CMOCKA
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif
tests/%: CMOCKA_IF_TEST = $(CMOCKA_LIBS)

TEST_EXTENSIONS = .t
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/config/tap-driver.sh
T_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP IOGATE_BUILD='$(abs_builddir)';

# For contrib/check and contrib/lint.
.PHONY: test-programs list-tests lint-flags
test-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
list-tests:
	@echo $(TESTS)
lint-flags:
	$(info $(DEFS) -I$(abs_builddir) -I$(abs_srcdir) $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) -std=c11 \
		$(addprefix -isystem ,$(SLURM_SOURCE)))@:
