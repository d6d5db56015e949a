libreaders_a_SOURCES = \
	readers/plugin_file.c readers/plugin_file.h \
	readers/slurm_conf.c readers/slurm_conf.h \
	readers/config.c readers/config.h \
	readers/counters.c readers/counters.h \
	readers/decode.c \
	readers/deliver.c \
	readers/diskstats.c \
	readers/exposition.c \
	readers/format.h \
	readers/hostlist.c readers/hostlist.h \
	readers/http.c readers/http.h \
	readers/influx.c \
	readers/matrix.c readers/matrix.h \
	readers/prometheus.c readers/prometheus.h \
	readers/scrape.c readers/scrape.h \
	readers/job_entry.c readers/job_entry.h \
	readers/jobcomp.c \
	readers/lctl.c \
	readers/lctl_block.c readers/lctl_block.h \
	readers/lfs_df.c readers/lfs_df.h \
	readers/lines.c readers/lines.h \
	readers/lmt.c \
	readers/lustre_files.c \
	readers/names.c readers/names.h \
	readers/number.c readers/number.h \
	readers/placer.c readers/placer.h \
	readers/reader.c readers/reader.h \
	readers/records.h \
	readers/sacct.c \
	readers/sacct_job.c readers/sacct_job.h \
	readers/sacct_json.c \
	readers/sacct_run.c readers/sacct_run.h \
	readers/squeue.c readers/squeue.h \
	readers/stats.c readers/stats.h \
	readers/stream.c readers/stream.h \
	readers/swf.c \
	readers/table.c readers/table.h \
	readers/timestamp.c readers/timestamp.h \
	readers/traffic_csv.c \
	readers/zone.c readers/zone.h

UNIT_TESTS += tests/unit/reader_counters
tests_unit_reader_counters_SOURCES = tests/unit/reader_counters.c

UNIT_TESTS += tests/unit/reader_input
tests_unit_reader_input_SOURCES = tests/unit/reader_input.c

UNIT_TESTS += tests/unit/reader_sacct
tests_unit_reader_sacct_SOURCES = tests/unit/reader_sacct.c

UNIT_TESTS += tests/unit/reader_times
tests_unit_reader_times_SOURCES = tests/unit/reader_times.c

iogate_SOURCES += cli/cmd_import.c cli/importer.c cli/importer.h cli/cmd_jobs.c

SCRIPT_TESTS += tests/cli/import.t
SCRIPT_TESTS += tests/cli/cases.t
SCRIPT_TESTS += tests/cli/limits.t

UNIT_TESTS += tests/unit/reader_lustre
tests_unit_reader_lustre_SOURCES = tests/unit/reader_lustre.c
tests_unit_reader_lustre_CPPFLAGS = $(AM_CPPFLAGS) -DTEST_DATA='"$(abs_srcdir)/tests/data"'

if HAVE_SLURM
SCRIPT_TESTS += tests/slurm/import-sacct.t
endif

# For the analyses
libreaders_a_SOURCES += \
	readers/darshan.c readers/darshan.h \
	readers/darshan_binary.c \
	readers/probe_csv.c
