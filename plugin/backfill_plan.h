/* Wide heavy jobs for which backfill keeps nodes idle. They will not be delayed, so their demand is
 * counted in advance, and smaller heavy jobs wait in their place. */
#pragma once

#include "plugin/gate_state.h"

/* Call at the end of a backfill pass, with Slurm's job lock and gate_state_lock. Walks all jobs. */
void backfill_plan_renew(struct gate_state *state);
