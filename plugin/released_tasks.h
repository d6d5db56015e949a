/* Slurm keeps an array's pending tasks in one record, and starts them in order. */
#pragma once

#include "plugin/compat.h"
#include "statefiles/control.h"

/* Gives the array's released tasks records of their own, as Slurm does for those with a burst
 * buffer, so that they can pass the others. True if there were any. Call it between scheduling
 * passes, with the job write lock. */
bool released_tasks_split(const struct control *control, uint32_t array_id, double now_s);
