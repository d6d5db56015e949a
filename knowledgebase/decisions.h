/* The stored decisions of the gate. */
#pragma once

#include "exchange/decision.h"
#include "knowledgebase/kb.h"

/* Moves the journal's new entries in, each exactly once, and says how many there were. */
int kb_decisions_collect(struct kb *kb, const char *state_dir, size_t *added, struct error *err);

typedef int kb_decision_fn(void *arg, const struct decision *decision, struct error *err);

/* Visits, oldest first, the decisions about a job or group `id` (0 for all): those stored, then
 * those that are still only in the journal of `state_dir`. */
int kb_decisions_each(struct kb *kb, const char *state_dir, uint32_t id, kb_decision_fn *visit,
                      void *arg, struct error *err);
