/* From findings to statuses: the rules that every method shares. */
#pragma once

#include "miner/miner.h"

/* Fills in `result` from one finding for each application of the log, and whether it is measured.
 */
int verdict_judge(const struct miner_input *input, const struct finding *findings,
                  const bool *measured, struct miner_result *result, struct error *err);
