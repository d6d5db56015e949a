/* The figures of a finished simulation. */
#pragma once

#include "simulator/model/state.h"

/* Fills in all but the setting. Fails only when memory runs out. */
int cluster_summarize(const struct sim_job *runs, size_t count, struct cluster_summary *summary);
