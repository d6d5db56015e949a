/* The stored decisions of the gate, and the tags that users gave their runs. */
#pragma once

#include "common/records.h"
#include "knowledgebase/kb.h"
#include "statefiles/decision.h"
#include "statefiles/tag.h"

/* Moves the journal's new entries in, each exactly once, and says how many were decisions. */
int kb_decisions_collect(struct kb *kb, const char *state_dir, size_t *added, struct error *err);

typedef int kb_decision_fn(void *arg, const struct decision *decision, struct error *err);

/* Visits, oldest first, the decisions about a job or group `id` (0 for all): those stored, then
 * those that are still only in the journal of `state_dir`. */
int kb_decisions_each(struct kb *kb, const char *state_dir, uint32_t id, kb_decision_fn *visit,
                      void *arg, struct error *err);

/* The name that a run was given with --io-app, which stands for its job name in its application's
 * key: 1 with `app` filled in, 0 if it has none, -1 on failure. Sees only what has been collected.
 * May be called from a kb_jobs_each visitor. */
int kb_tagged_app(struct kb *kb, const struct job_record *job, char app[TAG_APP_SIZE],
                  struct error *err);
