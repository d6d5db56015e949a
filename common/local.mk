libcommon_a_SOURCES = \
	common/appkey.c common/appkey.h \
	common/array.c common/array.h \
	common/bitmap.c common/bitmap.h \
	common/clock.c common/clock.h \
	common/diag.c common/diag.h \
	common/error.c common/error.h \
	common/hash.c common/hash.h \
	common/jobid_pattern.c common/jobid_pattern.h \
	common/pools.c \
	common/settings.c common/settings.h \
	common/settings_keys.c common/settings_keys.h \
	common/state.c common/state.h \
	common/subprocess.c common/subprocess.h \
	common/target.c common/target.h \
	common/text.c common/text.h \
	common/units.c common/units.h \
	common/wildcard.c common/wildcard.h

UNIT_TESTS += tests/unit/common
tests_unit_common_SOURCES = tests/unit/common.c
UNIT_TESTS += tests/unit/appkey
tests_unit_appkey_SOURCES = tests/unit/appkey.c
