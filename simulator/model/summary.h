/* The figures of a finished simulation. */
#pragma once

#include "simulator/model/cluster_model.h"

/* Fills in all but the setting. Fails only when memory runs out. */
int cluster_summarize(const struct run *runs, size_t count, struct cluster_summary *summary);
