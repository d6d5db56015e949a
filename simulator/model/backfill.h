/* The simulated scheduler. Both functions fail only when memory runs out. */
#pragma once

#include "simulator/model/state.h"

int backfill_enqueue(struct sim_state *cluster, struct sim_job *job);

/* One pass. A `quick` one, as after a job's end, gives up after a few refusals. */
int backfill_schedule(struct sim_state *cluster, bool quick);
