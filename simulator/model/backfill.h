/* The simulated scheduler. */
#pragma once

#include "simulator/model/state.h"

/* One pass. Fails only when memory runs out. */
int cluster_schedule(struct sim_state *cluster);
