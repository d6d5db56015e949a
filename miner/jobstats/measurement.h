/* What job_stats show of one job. */
#pragma once

#include <stdint.h>

#include "miner/jobstats/bursts.h"

struct job_measurement {
    /* Given: */
    uint32_t id;
    uint32_t stats_id; /* these two from run_log_stats_id */
    double share;
    size_t app;    /* in the run log */
    double from_s; /* the part of the job in which job_stats were read */
    double to_s;
    bool from_start; /* that part begins with the job */
    /* Found: */
    double bytes;              /* on every file system */
    struct job_pattern result; /* on the one where it moved most */
    /* Private: */
    struct fs_traffic *traffic;
    uint64_t stamp;
    bool cached;
};
