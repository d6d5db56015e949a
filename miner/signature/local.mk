libminer_a_SOURCES += \
	miner/math/clique.c miner/math/clique.h \
	miner/math/dtw.c miner/math/dtw.h \
	miner/math/lof.c miner/math/lof.h \
	miner/signature/baselines.c \
	miner/signature/chain.c miner/signature/chain.h \
	miner/signature/common_bursts.c \
	miner/signature/flows.c \
	miner/signature/layout.c miner/signature/layout.h \
	miner/signature/silences.c \
	miner/signature/prepare.c \
	miner/signature/sample.c miner/signature/sample.h \
	miner/signature/signature.c miner/signature/signature.h \
	miner/signature/waves.c miner/signature/waves.h
iogate_SOURCES += cli/cmd_signature.c

UNIT_TESTS += tests/unit/signature
tests_unit_signature_SOURCES = tests/unit/signature.c
SCRIPT_TESTS += tests/cli/signature.t
