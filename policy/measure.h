/* Measures what each campaign's running jobs do: by job_stats, else by sstat, else by the rise in
 * the servers' load. */
#pragma once

#include "policy/campaigns.h"
#include "policy/fs_load.h"

/* What one round of measuring leaves for the next. Zeroed, there has been none. */
struct measure {
    double time_s;
    double charged[LOAD_MAX_FILESYSTEMS][RESOURCES]; /* the recent load that charges explained */
};

/* Notes the load that is there as a campaign's first job starts, and so is not its doing. */
void measure_baseline(struct campaign *campaign, const struct fs_loads *loads,
                      const struct measure *measure);

/* Updates every campaign from the table. Needs the table's recent rates. */
void measure_campaigns(struct measure *measure, struct campaigns *campaigns,
                       const struct fs_loads *loads, const struct charges *charges, double now_s);
