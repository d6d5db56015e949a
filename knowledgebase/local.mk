libknowledgebase_a_SOURCES = \
	knowledgebase/apps.c knowledgebase/apps.h \
	knowledgebase/bookmark.c knowledgebase/bookmark.h \
	knowledgebase/boots.c knowledgebase/boots.h \
	knowledgebase/burst_cache.c knowledgebase/burst_cache.h \
	knowledgebase/critical_path.c knowledgebase/critical_path.h \
	knowledgebase/darshan.c knowledgebase/darshan.h \
	knowledgebase/db/db.c knowledgebase/db/db.h \
	knowledgebase/db/frozen.c knowledgebase/db/frozen.h \
	knowledgebase/db/schema.c knowledgebase/db/schema.h \
	knowledgebase/db/view_functions.c \
	knowledgebase/db/views.c knowledgebase/db/views.h \
	knowledgebase/decisions.c knowledgebase/decisions.h \
	knowledgebase/ended_jobs.c knowledgebase/ended_jobs.h \
	knowledgebase/events.c knowledgebase/events.h \
	knowledgebase/hour_cache.c knowledgebase/hour_cache.h \
	knowledgebase/import/batch.c knowledgebase/import/batch.h \
	knowledgebase/import/counts.h \
	knowledgebase/import/import.c knowledgebase/import/import.h \
	knowledgebase/import/import_chunks.c knowledgebase/import/import_chunks.h \
	knowledgebase/import/replace.c knowledgebase/import/replace.h \
	knowledgebase/import/staged_darshan.c knowledgebase/import/staged_darshan.h \
	knowledgebase/import/staged_jobs.h \
	knowledgebase/import/staged_probes.h \
	knowledgebase/import/staged_steps.c knowledgebase/import/staged_steps.h \
	knowledgebase/job_io.c knowledgebase/job_io.h \
	knowledgebase/job_io_types.h \
	knowledgebase/jobs.c knowledgebase/jobs.h \
	knowledgebase/jobstats.c knowledgebase/jobstats.h \
	knowledgebase/jobstats_cache.c knowledgebase/jobstats_cache.h \
	knowledgebase/jobstats_totals.c knowledgebase/jobstats_totals.h \
	knowledgebase/kb.c knowledgebase/kb.h \
	knowledgebase/metadata_levels.c knowledgebase/metadata_levels.h \
	knowledgebase/newest.c knowledgebase/newest.h \
	knowledgebase/ost_health.c knowledgebase/ost_health.h \
	knowledgebase/ost_inventory.c knowledgebase/ost_inventory.h \
	knowledgebase/ost_list.c knowledgebase/ost_list.h \
	knowledgebase/overrides.c \
	knowledgebase/probes.c knowledgebase/probes.h \
	knowledgebase/prune.c knowledgebase/prune.h \
	knowledgebase/query.c knowledgebase/query.h \
	knowledgebase/remove.c knowledgebase/remove.h \
	knowledgebase/series/block.c knowledgebase/series/block.h \
	knowledgebase/series/chunk.c knowledgebase/series/chunk.h \
	knowledgebase/series/chunk_data.c knowledgebase/series/chunk_data.h \
	knowledgebase/series/grid.c \
	knowledgebase/series/interval.h \
	knowledgebase/series/jobstats_chunk.c knowledgebase/series/jobstats_chunk.h \
	knowledgebase/series/jobstats_chunk_codec.c \
	knowledgebase/series/limits.c \
	knowledgebase/series/remove.c knowledgebase/series/remove.h \
	knowledgebase/series/samples.c knowledgebase/series/samples.h \
	knowledgebase/series/series.c knowledgebase/series/series.h \
	knowledgebase/series/store.c knowledgebase/series/store.h \
	knowledgebase/series/varint.h \
	knowledgebase/server_bytes.c knowledgebase/server_bytes.h \
	knowledgebase/summary.c knowledgebase/summary.h \
	knowledgebase/target_stats.c knowledgebase/target_stats.h \
	knowledgebase/traffic.c knowledgebase/traffic.h
