/* Which jobs the site has exempted, and for which it enforces. */
#pragma once

#include "policy/job.h"
#include "statefiles/control.h"

/* Job ids come round again, so a release does not last for ever. It outlasts the longest delay. */
#define RELEASE_LIFE_S (7 * 86400.0)

/* The site's mode, or advise for a job that the roll-out has not reached. */
enum gate_mode exemptions_mode(const struct control *control, const struct gate_job *job);

/* True if the job must not be delayed, with the reason in decision->note. */
bool exemptions_apply(const struct policy_settings *policy, const struct gate_job *job,
                      struct decision *decision);

/* True if an administrator has released it. `first_delayed_s` is 0 if it has not waited. */
bool exemptions_released(const struct control *control, const struct gate_job *job,
                         double first_delayed_s, double now_s);
