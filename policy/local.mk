libpolicy_a_SOURCES = \
	policy/aid.c \
	policy/bounds.c policy/bounds.h \
	policy/crowd.c policy/crowd.h \
	policy/default.c \
	policy/flow.c policy/flow.h \
	policy/gate.c policy/gate.h \
	policy/idmap.c policy/idmap.h \
	policy/rule.h \
	policy/scope.c policy/scope.h \
	policy/stagger.c policy/stagger.h \
	policy/storages.c policy/storages.h \
	policy/survey.c policy/survey.h

iogate_SOURCES += \
	cli/cmd_held.c \
	cli/cmd_mode.c \
	cli/cmd_release.c \
	cli/cmd_reload.c \
	cli/cmd_why.c \
	cli/decisions.c cli/decisions.h \
	cli/jobid.c cli/jobid.h \
	cli/steer.c cli/steer.h

UNIT_TESTS += tests/unit/policy_aid tests/unit/policy_gate
tests_unit_policy_aid_SOURCES = tests/unit/policy_aid.c
tests_unit_policy_gate_SOURCES = tests/unit/policy_gate.c
SCRIPT_TESTS += tests/cli/control.t

UNIT_TESTS += tests/unit/policy_default tests/unit/policy_scope
tests_unit_policy_default_SOURCES = tests/unit/policy_default.c
tests_unit_policy_scope_SOURCES = tests/unit/policy_scope.c
noinst_PROGRAMS += contrib/bench/decide
contrib_bench_decide_SOURCES = contrib/bench/decide.c
