AC_PREREQ([2.69])
AC_INIT([iogate], [0.2.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([config])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
dnl Not config.h: Slurm's headers include their own under that name.
AC_CONFIG_HEADERS([buildinfo.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB

AC_SEARCH_LIBS([shm_open], [rt])
AC_SEARCH_LIBS([sqrt], [m])
PKG_CHECK_MODULES([DEPS], [sqlite3 >= 3.26 gsl yaml-0.1 libzstd zlib libarchive >= 3.3.3 jansson libcurl >= 7.66])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_WITH([slurm-source],
    [AS_HELP_STRING([--with-slurm-source=DIR],
        [build the controller plugins against this configured Slurm source tree])],
    [], [with_slurm_source=no])
AS_IF([test "$with_slurm_source" != no], [
    AS_IF([test ! -f "$with_slurm_source/src/slurmctld/slurmctld.h"],
        [AC_MSG_ERROR([$with_slurm_source is not a Slurm source tree: it has no src/slurmctld/slurmctld.h])])
    AS_IF([test ! -f "$with_slurm_source/config.h"],
        [AC_MSG_ERROR([$with_slurm_source is not configured: run ./configure in it first])])
    SLURM_SOURCE=`cd "$with_slurm_source" && pwd`
    SLURM_VERSION=`sed -n 's/^#define SLURM_VERSION_STRING "\(.*\)"/\1/p' "$SLURM_SOURCE/config.h"`
])
AC_SUBST([SLURM_SOURCE])
AC_SUBST([SLURM_VERSION])
AM_CONDITIONAL([HAVE_SLURM], [test "$with_slurm_source" != no])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test "$with_slurm_source" = no],
    [AC_MSG_NOTICE([left out: the controller plugins, so no job can be delayed. To build them, pass --with-slurm-source=DIR.])],
    [AC_MSG_NOTICE([the controller plugins will load in Slurm $SLURM_VERSION, and in no other version])])
AS_IF([test "$have_cmocka" = no],
    [AC_MSG_NOTICE([left out: the unit tests, which need cmocka])])
