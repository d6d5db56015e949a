/* From detections to statuses: the rules that every method shares. */
#pragma once

#include "miner/method.h"
#include "miner/result.h"

/* Adds every application to `result`, which has its expired_before_s. */
int status_assign(const struct miner_input *input, const struct detections *detections,
                  bool use_darshan, struct miner_result *result, struct error *err);
