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

struct light_app;

/* Starts zeroed. */
struct miner_result {
    struct app_list heavy;    /* validated or on probation; sorted by key */
    struct light_app **light; /* there may be millions, so they are packed */
    size_t light_count;
    size_t light_capacity;
    uint64_t jobs;
    uint64_t uncovered_apps; /* those with no run that the traffic covers */
    uint64_t expired_apps;   /* those with no run within miner.max_age */
    double expired_before_s; /* runs that ended earlier did not count */
    struct key_usage usage;
    struct jobstats_report measured;
};

int miner_result_add(struct miner_result *result, const struct application *app, struct error *err);

/* Visits the heavy applications, then the light ones. */
int miner_result_each(const struct miner_result *result, kb_app_fn *visit, void *arg,
                      struct error *err);

/* Replaces the stored applications. */
int miner_result_store(const struct miner_result *result, struct kb *kb,
                       const struct mining *mining, struct error *err);

void miner_result_release(struct miner_result *result);
