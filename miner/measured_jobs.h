/* Reads chosen jobs' traffic from job_stats. */
#pragma once

#include "miner/measured_shape.h"
#include "miner/method.h"

struct job_flows;

struct measured_job {
    /* Given: */
    uint32_t id;
    size_t app;    /* in the run log */
    double from_s; /* the part of the job in which job_stats were read */
    double to_s;
    bool from_start; /* that part begins with the job */
    /* Found: */
    double bytes;            /* on every file system */
    struct shape shape;      /* on the one where it moved most */
    struct job_flows *flows; /* private */
};

/* Sorts `jobs` and fills them in. It reads the history once, and holds the traffic of only those
 * jobs that ran at about the same time. */
int measured_jobs_read(const struct miner_input *input, struct measured_job *jobs, size_t count,
                       struct error *err);
