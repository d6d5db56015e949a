/* What was learned from runs that have been pruned since. */
#pragma once

#include "miner/method.h"
#include "miner/result.h"

/* Restores to `result` each application that was validated with the help of such runs. It stays
 * until it ages out, is validated anew, or miner.min_runs later runs show no pattern. */
int pruned_apps_restore(const struct miner_input *input, struct miner_result *result,
                        struct error *err);
