bin_PROGRAMS += iogate
# Each folder's local.mk adds the commands that front it.
iogate_SOURCES += \
	cli/cli.c cli/cli.h \
	cli/commands.h \
	cli/listing.c cli/listing.h \
	cli/main.c
