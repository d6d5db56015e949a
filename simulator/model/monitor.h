/* What iogated would publish of the simulated site: each OST's recent load, each file system's
 * metadata rate, and the running jobs' rates as of the last time that they were collected. */
#pragma once

#include "loadtable/view.h"
#include "simulator/model/state.h"

struct monitor;

/* `source` is where running jobs' rates come from. NULL when memory runs out. */
struct monitor *monitor_create(const struct sim_state *cluster, const struct load_settings *shape,
                               enum cluster_source source);
void monitor_destroy(struct monitor *monitor);

/* Takes what every target moved from `start_s` until now. */
void monitor_sample(struct monitor *monitor, double start_s, const double *moved);

/* Follows a job that has started. Fails when memory runs out. */
int monitor_add_job(struct monitor *monitor, const struct sim_job *job);

/* The table as of the last sample. `*changed` says whether it differs from the last call's. */
const struct load_view *monitor_view(struct monitor *monitor, bool *changed);
