/* An import's runs, held in a table private to the handle until they are published. */
#pragma once

#include "common/records.h"
#include "knowledgebase/db/db.h"

/* Before the first run. Empties the table. */
int staged_jobs_reset(struct kb *kb, struct error *err);

int staged_jobs_add(struct kb *kb, const struct job_record *job, struct error *err);

/* Not every export names the cluster. A run that is staged and stored, once without the name, gets
 * it on both sides, and so stays one run. Runs inside db_begin. */
int staged_jobs_match_clusters(struct kb *kb, struct error *err);

/* Runs inside db_begin. `added` counts new runs and newly ended ones. */
int staged_jobs_publish(struct kb *kb, size_t *added, struct error *err);
