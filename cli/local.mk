bin_PROGRAMS += iogate
# Each folder's local.mk adds the commands that front it.
iogate_SOURCES += \
	cli/cli.c cli/cli.h \
	cli/commands.h \
	cli/listing.c cli/listing.h \
	cli/main.c

# Operations.
iogate_SOURCES += \
	cli/cmd_doctor.c cli/doctor.h cli/doctor_permissions.c cli/doctor_plugins.c \
	cli/cmd_metrics.c \
	cli/health.c cli/health.h \
	cli/why_user.c cli/why_user.h
SCRIPT_TESTS += tests/cli/doctor.t tests/cli/installed.t
if HAVE_SLURM
SCRIPT_TESTS += tests/slurm/operations.t
endif
