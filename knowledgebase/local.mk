libknowledgebase_a_SOURCES = \
	knowledgebase/apps.c \
	knowledgebase/apps.h \
	knowledgebase/atlas.c \
	knowledgebase/atlas.h \
	knowledgebase/batch.c \
	knowledgebase/batch.h \
	knowledgebase/block.c \
	knowledgebase/block.h \
	knowledgebase/bookmark.c \
	knowledgebase/bookmark.h \
	knowledgebase/boots.c \
	knowledgebase/boots.h \
	knowledgebase/bounds.c \
	knowledgebase/db.c \
	knowledgebase/db.h \
	knowledgebase/decisions.c \
	knowledgebase/decisions.h \
	knowledgebase/extras.c \
	knowledgebase/extras.h \
	knowledgebase/facts.c \
	knowledgebase/facts.h \
	knowledgebase/digests.c \
	knowledgebase/digests.h \
	knowledgebase/findings.c \
	knowledgebase/findings.h \
	knowledgebase/frozen.c \
	knowledgebase/frozen.h \
	knowledgebase/grid.c \
	knowledgebase/import.c \
	knowledgebase/import.h \
	knowledgebase/job_sheet.c \
	knowledgebase/job_sheet.h \
	knowledgebase/job_sheet_codec.c \
	knowledgebase/jobs.c \
	knowledgebase/jobstats.c \
	knowledgebase/jobstats.h \
	knowledgebase/jobs.h \
	knowledgebase/kb.c \
	knowledgebase/kb.h \
	knowledgebase/measurements.c \
	knowledgebase/measurements.h \
	knowledgebase/overrides.c \
	knowledgebase/prune.c \
	knowledgebase/prune.h \
	knowledgebase/samples.c \
	knowledgebase/samples.h \
	knowledgebase/schema.c \
	knowledgebase/schema.h \
	knowledgebase/series.c \
	knowledgebase/series.h \
	knowledgebase/sheet.c \
	knowledgebase/sheet.h \
	knowledgebase/staged_jobs.h \
	knowledgebase/store.c \
	knowledgebase/store.h \
	knowledgebase/summary.c \
	knowledgebase/summary.h \
	knowledgebase/traffic.c \
	knowledgebase/varint.h \
	knowledgebase/traffic.h

iogate_SOURCES += cli/cmd_traffic.c cli/traffic_facts.c cli/traffic_jobs.c cli/traffic_views.h

UNIT_TESTS += tests/unit/kb_block tests/unit/kb_store tests/unit/kb_traffic
tests_unit_kb_block_SOURCES = tests/unit/kb_block.c
tests_unit_kb_store_SOURCES = tests/unit/kb_store.c
tests_unit_kb_traffic_SOURCES = tests/unit/kb_traffic.c
UNIT_TESTS += tests/unit/kb_jobstats
tests_unit_kb_jobstats_SOURCES = tests/unit/kb_jobstats.c
SCRIPT_TESTS += tests/cli/traffic.t

noinst_PROGRAMS += contrib/bench/storage
contrib_bench_storage_SOURCES = contrib/bench/storage.c

# For the analyses
libknowledgebase_a_SOURCES += \
	knowledgebase/critical_path.c knowledgebase/critical_path.h \
	knowledgebase/darshan.c knowledgebase/darshan.h \
	knowledgebase/events.c knowledgebase/events.h \
	knowledgebase/probes.c knowledgebase/probes.h \
	knowledgebase/query.c knowledgebase/query.h \
	knowledgebase/staged_darshan.c knowledgebase/staged_darshan.h \
	knowledgebase/staged_probes.h \
	knowledgebase/view_functions.c \
	knowledgebase/views.c knowledgebase/views.h
