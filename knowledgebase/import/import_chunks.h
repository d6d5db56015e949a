/* An import's job_stats and facts, from its sink to publication. For this folder only. */
#pragma once

#include "knowledgebase/import/import.h"
#include "knowledgebase/series/chunk.h"

/* Set `kb`; the rest starts zeroed. */
struct extras {
    struct kb *kb;
    struct extras_draft **drafts; /* sorted by place */
    size_t count;
    size_t capacity;
    size_t buffered_bytes;
    bool staged; /* the private tables are in use */
};

int extras_add_job(struct extras *extras, const struct job_sample *sample, struct error *err);
int extras_add_census(struct extras *extras, const struct job_census *census, struct error *err);
int extras_add_fact(struct extras *extras, enum sheet_kind kind, const char *target,
                    struct sample sample, struct error *err);
int extras_add_pool(struct extras *extras, const struct pool_record *pool, struct error *err);

/* Moves what is buffered to tables that are private to the handle. */
int extras_stage(struct extras *extras, struct error *err);

/* Merges what was staged with what is stored. Runs inside db_begin. */
int extras_publish(struct extras *extras, struct kb_import_counts *counts, struct error *err);

void extras_release(struct extras *extras);
