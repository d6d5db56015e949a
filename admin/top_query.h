/* Answers who loads the storage from the best source that there is, with the names that Slurm lets
 * this user see. */
#pragma once

#include "analysis/storage/top_sources.h"
#include "readers/config.h"

#define TOP_MAX_NOTES 6

/* The caller sets the first two members, and zeroes the rest. It keeps what it has asked Slurm, so
 * that repeated answers ask at a bounded rate. */
struct top_query {
    const struct config *config;
    const char *filesystem; /* NULL for all */
    /* What the last answer lacks, for people: */
    struct top_text notes[TOP_MAX_NOTES];
    size_t note_count;

    struct queue queue;
    double queue_s; /* when it was asked for, by clock_steady_s; 0 before */
    bool queue_failed;
    struct error queue_error;
    struct idmap sstat_jobs;
    double sstat_s;
    bool privacy_known, hides_others;
};

/* Each fills a zeroed `top`, which is still to be ranked. Release it after a failure too. */

/* From the load table's job_stats, else from sstat. */
int top_query_now(struct top_query *query, struct top *top, struct error *err);

/* From this view alone. Returns 1; 0 if it measures no job; or -1. */
int top_query_view(struct top_query *query, const struct load_view *view, struct top *top,
                   struct error *err);

/* From the history. With an `at_s` of NAN, the window ends with the newest job_stats. */
int top_query_at(struct top_query *query, double at_s, double window_s, struct top *top,
                 struct error *err);

void top_query_release(struct top_query *query);
