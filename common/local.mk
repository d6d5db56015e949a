libcommon_a_SOURCES = \
	common/appkey.c common/appkey.h \
	common/array.c common/array.h \
	common/bitmap.c common/bitmap.h \
	common/clock.c common/clock.h \
	common/darshan.h \
	common/deadline.c common/deadline.h \
	common/diag.c common/diag.h \
	common/error.c common/error.h \
	common/hash.c common/hash.h \
	common/hostlist.c common/hostlist.h \
	common/idmap.c common/idmap.h \
	common/job_sample.c common/job_sample.h \
	common/jobid_pattern.c common/jobid_pattern.h \
	common/log_limit.c common/log_limit.h \
	common/operations.c common/operations.h \
	common/options.c common/options.h \
	common/order.h \
	common/pools.c \
	common/progress.h \
	common/records.h \
	common/settings.h \
	common/settings_keys.c common/settings_keys.h \
	common/settings_values.c \
	common/state.c common/state.h \
	common/subprocess.c common/subprocess.h \
	common/target.c common/target.h \
	common/text.c common/text.h \
	common/units.c common/units.h \
	common/wildcard.c common/wildcard.h
