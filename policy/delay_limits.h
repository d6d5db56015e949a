/* The two limits on delay: how long a job waits, and how many do. */
#pragma once

#include "common/idmap.h"
#include "policy/pending.h"

struct wait wait_begin(const struct policy_settings *policy, double first_s);

/* Keeps the rest of the wait within the maximum delay, also after the clock stepped back. */
void wait_clamp(struct wait *wait, const struct policy_settings *policy, double now_s);

/* One task of an array started, and others remain. */
void wait_task_started(struct wait *wait, const struct policy_settings *policy, double now_s);

/* Brings release times forward so that both limits hold, the longest waiting go first, and no two
 * go together. `pending` holds struct pending; `last_surplus_s` starts at 0 and is kept between
 * calls.
 */
void delay_limits_apply(const struct idmap *pending, const struct policy_settings *policy,
                        double now_s, double *last_surplus_s);
