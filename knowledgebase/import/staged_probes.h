/* An import's probes, held in a table private to the handle until they are published. */
#pragma once

#include "common/records.h"
#include "knowledgebase/db/db.h"

/* Before the first probe. Empties the table. */
int staged_probes_reset(struct kb *kb, struct error *err);

int staged_probes_add(struct kb *kb, const struct probe_sample *sample, struct error *err);

/* Runs inside db_begin, and adds the number of new probes to `added`. */
int staged_probes_publish(struct kb *kb, size_t *added, struct error *err);
