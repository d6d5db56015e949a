/* What a mining method is given and what it reports. status.c turns detections into statuses. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "common/progress.h"
#include "knowledgebase/apps.h"
#include "knowledgebase/traffic.h"
#include "miner/detections.h"
#include "miner/runs.h"

struct miner_input {
    struct kb *kb;
    const struct settings *settings;
    const struct run_log *log;
    const struct kb_filesystem *filesystems; /* those with traffic while jobs ran */
    size_t filesystem_count;
    int threads;                       /* 0: one for each processor. No result depends on it. */
    struct progress_callback progress; /* told only on the thread that called the method */
};

/* One of `count` equal shares of the work; `index` counts from 0. */
struct miner_shard {
    int index;
    int count;
};

/*
 * A method may first reduce the traffic, slice of time by slice, to something small that it keeps
 * in the knowledge base. The three steps that do so are NULL where it does not. They only save
 * time: `examine` reduces by itself whatever is not cached or is out of date, to the same result.
 * None of them reads input->log.
 */
struct miner_method {
    const char *name;
    bool with_metadata; /* its results are given rates of metadata operations */
    /*
     * Reduces and keeps each slice that is new or has changed, one transaction apiece, so an
     * interrupted call loses little. It writes: call it before kb_view_begin.
     */
    int (*prepare)(const struct miner_input *input, struct error *err);
    /* Writes the shard's share of what `prepare` would keep to `out`. Only reads input->kb. */
    int (*export_shard)(const struct miner_input *input, struct miner_shard shard, FILE *out,
                        struct error *err);
    /* Keeps what `export_shard` wrote. Fails, and keeps nothing, if `in` is cut short or damaged.
     */
    int (*import_shard)(const struct miner_input *input, FILE *in, struct error *err);
    /* Puts a detection for each application of the log. */
    int (*examine)(const struct miner_input *input, struct detections *detections,
                   struct error *err);
};

extern const struct miner_method miner_method_aid;
extern const struct miner_method miner_method_attribution;

#define MINER_LEAST_CONFIDENCE 0.99
/* Of one OST's capacity: I/O without a period is heavy from this mean rate. */
#define MINER_HEAVY_SHARE 0.1

/* The odds against a result are the number of the site's `tests` that would do as well by chance.
 * The model of chance deserves no more than 0.999. */
static inline double miner_confidence(double chance, double tests)
{
    return fmin(0.999, 1 / (1 + chance * tests));
}

/* The support rule (Liu 2016, 5.3.1). */
static inline bool miner_has_support(const struct miner_settings *settings, int supporting_runs,
                                     int examined_runs)
{
    return supporting_runs > 0 && (double)supporting_runs / examined_runs >= settings->min_support;
}
