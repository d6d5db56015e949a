/* What one mining gives. */
#pragma once

#include "knowledgebase/apps.h"
#include "miner/runs.h"

struct jobstats_report {
    uint64_t runs; /* that were measured; if none, the rest is zero */
    /* The traffic since `since_s`, and the part of it that no job's id is on. */
    double since_s;
    double bytes;
    double unattributed_bytes;
    /* Of the applications that both ways have seen miner.min_runs times, those with a pattern: */
    uint64_t compared;
    uint64_t by_both;
    uint64_t by_measurement_only;
    uint64_t by_inference_only;
    /* The inference's median error in the first kind, as a share; NAN if there is none. */
    double period_error;
    double volume_error;
};

struct miner_result {
    struct application *apps; /* sorted by key; release with free() */
    size_t count;
    uint64_t jobs;
    uint64_t uncovered_apps; /* those with no run that the traffic covers */
    uint64_t expired_apps;   /* those with no run within miner.max_age */
    double expired_before_s; /* runs that ended earlier did not count */
    struct key_usage usage;
    struct jobstats_report measured;
};
