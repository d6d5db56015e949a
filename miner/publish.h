/* From the knowledge base to the snapshot, and from another host's snapshot into it. */
#pragma once

#include "knowledgebase/kb.h"
#include "statefiles/snapshot.h"

/* The stored applications that are validated, overrides included, and the rules that keyed them. */
struct snapshot *miner_snapshot(struct kb *kb, struct error *err);

/* Makes that the snapshot in `state_dir`. It may run beside a mining. */
int miner_publish(struct kb *kb, const char *state_dir, struct error *err);

/* Stores the snapshot's patterns and rules in place of the mined ones. The overrides stay. */
int miner_adopt(struct kb *kb, const struct snapshot *snapshot, struct error *err);
