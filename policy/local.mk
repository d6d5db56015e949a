libpolicy_a_SOURCES = \
	policy/aid.c \
	policy/bounds.c policy/bounds.h \
	policy/gate.c policy/gate.h \
	policy/idmap.c policy/idmap.h \
	policy/rule.h \
	policy/storages.c policy/storages.h
