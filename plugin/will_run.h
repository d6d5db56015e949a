/* Could a job start this instant, and on how many nodes? Slurm asks the gate before it knows. */
#pragma once

#include "plugin/jobrec.h"
#include "plugin/will_run_cache.h"

/* True if all components fit side by side; `nodes` then has each one's node count. Leaves the
 * records as they were. The caller holds Slurm's job write lock, as every scheduling hook does. */
bool will_run_now(struct will_run_cache *cache, const struct components *components,
                  struct node_range nodes[JOBREC_MAX_COMPONENTS]);
