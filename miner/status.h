/* From detections to statuses: the rules that every method shares. */
#pragma once

#include "miner/method.h"
#include "miner/result.h"

/* Fills in `result` from one detection for each application of the log, and whether it is measured.
 */
int status_assign(const struct miner_input *input, const struct detection *detections,
                  const bool *from_jobstats, struct miner_result *result, struct error *err);
