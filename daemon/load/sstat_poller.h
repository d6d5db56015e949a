/* The thread that measures running jobs with sstat while there are no job_stats. It asks Slurm
 * only while the gate runs, which is what needs the figures. */
#pragma once

#include "daemon/load/tracker.h"

struct sstat_poller;

struct sstat_poller *sstat_poller_start(const char *state_dir, struct tracker *tracker,
                                        struct error *err);

/* Called with each view that is published: it says whether job_stats make sstat needless. */
void sstat_poller_update(struct sstat_poller *poller, const struct settings *settings,
                         const struct load_view *view);

/* Ends the thread and frees it. Accepts NULL. */
void sstat_poller_stop(struct sstat_poller *poller);
