/* The two limits on delay: how long a campaign stands still, and how many do. */
#pragma once

#include "common/idmap.h"
#include "policy/pending.h"

struct wait wait_begin(const struct policy_settings *policy, double first_s);

/* Keeps the rest of the wait within the maximum delay, also after the clock stepped back. */
void wait_clamp(struct wait *wait, const struct policy_settings *policy, double now_s);

/* One of the campaign's jobs started and others remain: `records_left` separate ones, or with 0
 * the tasks of its array. */
void wait_job_started(struct pending_campaign *campaign, uint32_t records_left,
                      const struct policy_settings *policy, double now_s);

/* Without a load to judge by, the jobs that were waiting go one by one. Zeroed, none has yet. */
struct fail_open {
    double next_s;
};

/* The time until the next may go, of a campaign that has had no data since `no_data_s`. */
double fail_open_wait_s(const struct fail_open *state, double no_data_s,
                        const struct policy_settings *policy, double now_s);
void fail_open_started(struct fail_open *state, const struct pending_set *pending, double no_data_s,
                       const struct policy_settings *policy, double now_s);

/* Brings release times forward so that both limits hold, the longest waiting go first, and no two
 * go together. `pending` holds struct pending_campaign, recounted; `last_surplus_s` starts at 0 and
 * is kept between calls.
 */
void delay_limits_apply(const struct idmap *pending, const struct policy_settings *policy,
                        double now_s, double *last_surplus_s);
