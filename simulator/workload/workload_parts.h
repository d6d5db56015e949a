/* What the generator and the trace reader build a workload from. */
#pragma once

#include <gsl/gsl_rng.h>

#include "simulator/workload/workload.h"

/* Each of these gives NULL or -1 when memory runs out. */
struct workload *workload_create(const struct scenario *scenario);
gsl_rng *workload_rng_create(uint64_t seed, unsigned stream);
struct pattern *workload_add_app(struct workload *workload, const char *user, const char *name,
                                 uint32_t nodes);
/* Numbers the job. */
int workload_add_job(struct workload *workload, struct cluster_job job, size_t app);

/* Gives an application a drawn pattern. */
void workload_make_heavy(struct pattern *app, const struct workload *workload, gsl_rng *rng);

/* Links the jobs to their applications, once all of both have been added. */
void workload_finish(struct workload *workload);
