/* Reads chosen jobs' traffic from job_stats. */
#pragma once

#include "miner/jobstats/bursts.h"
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
    double bytes;       /* on every file system */
    struct shape shape; /* on the one where it moved most */
    /* Private: */
    struct job_flows *flows;
    uint64_t stamp;
    bool recalled;
};

/* Sorts `jobs` and fills them in. It reads job_stats only for those that have no stored
 * measurement, and holds the traffic of only those that ran at about the same time. With `keep` it
 * stores the new ones as it goes. */
int measured_jobs_read(const struct miner_input *input, struct measured_job *jobs, size_t count,
                       bool keep, struct error *err);
