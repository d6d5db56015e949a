/* The stored metadata operations that no id in job_stats accounts for. */
#pragma once

#include "knowledgebase/traffic.h"

/* Sets their mean rate in the window, from those of the MDTs' own intervals during which job_stats
 * were read. Those are a minute long, so a shorter window gets its minutes' mean. */
int top_unnamed_operations(struct kb *kb, const char *filesystem, double from_s, double to_s,
                           double *ops_per_s, struct error *err);
