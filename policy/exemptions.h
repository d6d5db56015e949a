/* Which jobs the site has exempted, and for which it enforces. */
#pragma once

#include "policy/gate.h"

/* The site's mode, or advise for a job that the roll-out has not reached. */
enum gate_mode scope_mode(const struct control *control, const struct gate_job *job);

/* True if the job must not be delayed, with the reason in decision->note. */
bool scope_exempts(const struct policy_settings *policy, const struct gate_job *job,
                   struct decision *decision);
