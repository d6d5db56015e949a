libpolicy_a_SOURCES = \
	policy/campaign_key.c policy/campaign_key.h \
	policy/campaigns.c policy/campaigns.h \
	policy/charges.c policy/charges.h \
	policy/decide.c \
	policy/delay_limits.c policy/delay_limits.h \
	policy/demand.c policy/demand.h \
	policy/exemptions.c policy/exemptions.h \
	policy/fs_load.c policy/fs_load.h \
	policy/gate.c policy/gate.h \
	policy/gate_parts.h \
	policy/job.h \
	policy/match.c policy/match.h \
	policy/measure.c policy/measure.h \
	policy/ost_demand.c policy/ost_demand.h \
	policy/pending.c policy/pending.h \
	policy/pool_load.c policy/pool_load.h \
	policy/resource.h \
	policy/rules/aid.c \
	policy/rules/contention.c policy/rules/contention.h \
	policy/rules/default.c \
	policy/rules/metadata.c policy/rules/metadata.h \
	policy/rules/rule.h \
	policy/rules/shares.c policy/rules/shares.h \
	policy/rules/stagger.c policy/rules/stagger.h \
	policy/slow_start.c policy/slow_start.h \
	policy/throttle.c policy/throttle.h
