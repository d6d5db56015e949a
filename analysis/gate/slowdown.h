/* What the history says of each run of a heavy application: how long its I/O took, how that
 * compares with the application's best, and the load that it met (Liu 2016, 5.4.2). */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/progress.h"
#include "common/records.h"
#include "knowledgebase/apps.h"

/* The load table's figures, averaged over the OSTs that a run used. */
struct run_load {
    bool known;
    double utilization; /* of their capacity */
    float band_share[SETTINGS_MAX_BANDS];
};

struct measured_run {
    const struct pattern *pattern;
    char id[32];    /* as the controller knows it */
    char label[48]; /* as users do */
    double start_s;
    double end_s;
    double ost_capacity_bytes_per_s; /* the mean on its file system */
    int bursts;      /* that were timed. With none, the figures below are NAN or not known */
    double burst_s;  /* the mean I/O time of one burst */
    double period_s; /* as it was in this run */
    double io_s;     /* of the whole run */
    double slowdown; /* burst_s over the application's best: at least 1 */
    /* Of its run time, what contention added. A run that was left out of the sample has that of the
     * one before it. 0 if unknown. */
    double stalled_share;
    struct run_load at_start; /* what the table showed then */
    struct run_load met;      /* while it ran, less its own traffic */
};

struct slowdown_filter {
    double from_s; /* runs that start in [from_s, to_s); 0 leaves that end open */
    double to_s;
    size_t max_runs;          /* the newest of each application; 0 for all */
    const struct appkey *key; /* NULL for every heavy application */
    struct progress_callback progress;
};

struct slowdowns {
    struct mining *mining;    /* has the rules that made the keys */
    struct pattern *patterns; /* the validated applications, sorted by key */
    size_t pattern_count;
    struct measured_run *runs; /* by application, then by start */
    size_t count;
    size_t measured;       /* those with bursts */
    bool capacity_assumed; /* so the loads may be far off */
};

/* Measures the finished runs of the applications that `iogate mine` validated, each over its first
 * SLOWDOWN_MAX_PERIODS periods. An application's best is the lowest tenth of its runs within the
 * filter, or its pattern's burst if that is shorter. Of more than SLOWDOWN_MAX_TIMED runs, an even
 * sample of each large application's is timed. Release `result` after a failure too. */
#define SLOWDOWN_MAX_PERIODS 64
#define SLOWDOWN_MAX_TIMED 4000
int slowdowns_measure(struct slowdowns *result, struct kb *kb, const struct settings *settings,
                      const struct slowdown_filter *filter, struct error *err);
void slowdowns_release(struct slowdowns *result);

/* The pattern of a job's application, and the job's own measurement; NULL if there is none. */
const struct pattern *slowdowns_pattern(const struct slowdowns *result,
                                        const struct job_record *job);
const struct measured_run *slowdowns_run(const struct slowdowns *result,
                                         const struct job_record *job);
