/* An import's job_stats and target stats, from its sink to publication. For this folder only. */
#pragma once

#include "knowledgebase/import/counts.h"
#include "knowledgebase/series/chunk.h"

/* Set `kb`; the rest starts zeroed. */
struct import_chunks {
    struct kb *kb;
    struct pending_chunk **pending; /* sorted by place */
    size_t count;
    size_t capacity;
    size_t buffered_bytes;
    bool staged; /* the private tables are in use */
};

int import_chunks_add_job(struct import_chunks *chunks, const struct job_sample *sample,
                          struct error *err);
int import_chunks_add_census(struct import_chunks *chunks, const struct job_census *census,
                             struct error *err);
int import_chunks_add_sample(struct import_chunks *chunks, const struct counter_sample *counters,
                             struct error *err);
int import_chunks_add_pool(struct import_chunks *chunks, const struct pool_record *pool,
                           struct error *err);

/* Moves what is buffered to tables that are private to the handle. */
int import_chunks_stage(struct import_chunks *chunks, struct error *err);

/* Merges what was staged with what is stored. Runs inside db_begin. */
int import_chunks_publish(struct import_chunks *chunks, struct kb_import_counts *counts,
                          struct error *err);

void import_chunks_release(struct import_chunks *chunks);
