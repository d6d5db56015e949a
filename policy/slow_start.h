/* A campaign of which nothing is known starts with a few jobs and doubles, as TCP does, so that it
 * is measured before it can fill the machine. */
#pragma once

#include "common/settings.h"
#include "policy/campaigns.h"

/* The time until the campaign may start another job, if none ends; 0 if it may now. `campaign` is
 * NULL if none of it has run. Never later than policy->slow_start_s after its first start. */
double slow_start_wait_s(const struct campaign *campaign, const struct gate_job *job,
                         const struct policy_settings *policy, double now_s);
