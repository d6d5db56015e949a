libpolicy_a_SOURCES = \
	policy/charges.c policy/charges.h \
	policy/delay_limits.c policy/delay_limits.h \
	policy/exemptions.c policy/exemptions.h \
	policy/fs_load.c policy/fs_load.h \
	policy/gate.c policy/gate.h \
	policy/job.h \
	policy/match.c policy/match.h \
	policy/ost_demand.c policy/ost_demand.h \
	policy/pending.c policy/pending.h \
	policy/pool_load.c policy/pool_load.h \
	policy/rules/aid.c \
	policy/rules/contention.c policy/rules/contention.h \
	policy/rules/default.c \
	policy/rules/rule.h \
	policy/rules/stagger.c policy/rules/stagger.h \
	policy/throttle.c policy/throttle.h
