libadmin_a_SOURCES = \
	admin/control_edit.c admin/control_edit.h \
	admin/doctor.c admin/doctor.h \
	admin/doctor_checks.h \
	admin/doctor_permissions.c \
	admin/doctor_plugins.c \
	admin/health.c admin/health.h \
	admin/importer.c admin/importer.h \
	admin/iogated.c admin/iogated.h \
	admin/metrics.c admin/metrics.h \
	admin/mine_slurm.c admin/mine_slurm.h \
	admin/ost_groups.c admin/ost_groups.h \
	admin/pin_check.c admin/pin_check.h \
	admin/storage_metrics.c admin/storage_metrics.h \
	admin/throttle.c admin/throttle.h \
	admin/top_query.c admin/top_query.h
