/* Removes what is stored where an import has staged other data. For this folder only. These run
 * inside db_begin, before that is published. */
#pragma once

#include "knowledgebase/db/db.h"
#include "knowledgebase/import/counts.h"

/* Each target's samples in the times that the import covers, and a copy of its samples that is
 * stored in another time zone. */
int replace_blocks(struct kb *kb, int64_t batch, struct kb_import_counts *counts,
                   struct error *err);

/* The same for job_stats and the other stats, which have no time zone. */
int replace_chunks(struct kb *kb, struct kb_import_counts *counts, struct error *err);

/* The runs, their bytes, Darshan logs and probes that are staged too, of the kinds that the import
 * has. */
int replace_rows(struct kb *kb, bool jobs, bool steps, bool logs, bool probes, struct error *err);

/* The stored runs that are staged ones in another time zone. Without `surely`, only if they are
 * too many to be jobs that were requeued; else they are counted as doubtful. */
int replace_shifted_jobs(struct kb *kb, bool surely, struct kb_import_counts *counts,
                         struct error *err);
