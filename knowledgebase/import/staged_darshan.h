/* An import's Darshan logs, held in tables private to the handle until they are published. */
#pragma once

#include "common/darshan.h"
#include "knowledgebase/db/db.h"

/* Before the first log. Empties the tables. */
int staged_darshan_reset(struct kb *kb, struct error *err);

int staged_darshan_add(struct kb *kb, const struct darshan_log *log, struct error *err);

/* Runs inside db_begin, and adds the number of new logs to `added`. */
int staged_darshan_publish(struct kb *kb, size_t *added, struct error *err);
