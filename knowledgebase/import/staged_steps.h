/* The I/O of an import's job steps, held in a table private to the handle until it is published. */
#pragma once

#include "common/records.h"
#include "knowledgebase/db/db.h"

/* Before the first step. Empties the table. */
int staged_steps_reset(struct kb *kb, struct error *err);

int staged_steps_add(struct kb *kb, const struct step_record *step, struct error *err);

/* Sums the steps of each staged run that has ended. Runs inside db_begin. */
int staged_steps_publish(struct kb *kb, struct error *err);
