/* The demand that the gate holds a job to: its forecast, until its campaign's running jobs show
 * otherwise. */
#pragma once

#include "policy/campaigns.h"
#include "policy/fs_load.h"
#include "statefiles/control.h"

/* Whether running jobs correct forecasts at all. AID's rule stays as published. */
bool demand_is_measured(const struct settings *settings);

/* `campaign` is NULL if none of it has run. Returns enum measured_by: what replaced the forecast.
 */
int demand_of(struct pattern *demand, const struct pattern *forecast, double limit_s,
              const struct campaign *campaign, const struct control *control,
              const struct fs_loads *loads);

/* Whether the demand is worth weighing, with `jobs` of its kind running at once. `fs` may be NULL.
 */
bool demand_is_heavy(const struct pattern *demand, double jobs, const struct settings *settings,
                     const struct fs_load *fs);

/* Whether such a job has to wait when that resource is short. */
bool demand_uses(const struct pattern *demand, double jobs, const struct settings *settings,
                 const struct fs_load *fs, int resource);

extern const char *const measured_by_names[];
