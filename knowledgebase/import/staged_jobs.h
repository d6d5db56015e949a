/* An import's runs, held in a table private to the handle until they are published. */
#pragma once

#include "common/records.h"
#include "knowledgebase/db/db.h"
#include "knowledgebase/import/counts.h"

/* A run's key in a temporary table. SQLite joins by an index only if the types are those of `job`.
 */
#define STAGED_JOBS_KEY "start_s INTEGER, id TEXT, cluster TEXT"

/* In SQL: whether the runs `a` and `b` may be of one cluster. */
#define STAGED_JOBS_SAME_CLUSTER(a, b) \
    " (" a ".cluster IN (" b ".cluster, '') OR " b ".cluster = '')"

/* Before the first run. Empties the table. */
int staged_jobs_reset(struct kb *kb, struct error *err);

int staged_jobs_add(struct kb *kb, const struct job_record *job, struct error *err);

/* Not every export has Cluster and JobIDRaw. A run that is staged twice, or staged and stored, once
 * without them, gets them on both sides, and so stays one run. Runs inside db_begin. */
int staged_jobs_match(struct kb *kb, struct error *err);

/* Runs inside db_begin. Sets the counts of new and of conflicting jobs. */
int staged_jobs_publish(struct kb *kb, struct kb_import_counts *counts, struct error *err);
