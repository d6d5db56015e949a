/* Which jobs are measured: the longest of each of an application's newest runs. Where its jobs
 * overlap in one run that goes on and on, some of them that do not overlap count as runs. */
#pragma once

#include "knowledgebase/jobstats.h"
#include "miner/method.h"

struct chosen_job {
    uint32_t id;
    bool from_start; /* the part below begins with the job */
    size_t app;      /* in the run log */
    double from_s;   /* the part of the job in which job_stats were read */
    double to_s;
};

/* Lists those that `spans` cover, by application and newest first. Free *jobs. */
int chosen_jobs_list(const struct miner_input *input, const struct job_stats_span *spans,
                     size_t span_count, struct chosen_job **jobs, size_t *count, struct error *err);
