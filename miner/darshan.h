/* Patterns from Darshan logs, for applications that have not run often enough to be mined. */
#pragma once

#include "miner/miner.h"

/* Revises those of `result` that have such logs. The program measured its own I/O, so no other job
 * can have caused it, and it needs no probation. */
int profiled_revise(const struct miner_input *input, struct miner_result *result,
                    struct error *err);
