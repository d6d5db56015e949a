/* What the default rule knows of one pool: its OSTs by the load table, and the heavy jobs on them
 * by the books. It is worked out once for many decisions. Loads are shares of capacity. */
#pragma once

#include "policy/rules/contention.h"
#include "policy/rules/rule.h"

/* A running heavy job. */
struct rival {
    struct contention crowd;
    double period_s; /* 0 if its bursts cannot be timed */
    double burst_s;
    double start_s;
    double beat_s; /* the middle of its first burst */
    double left_s; /* of its expected run */
    uint32_t group_id;
};

/* A job that the gate delays. */
struct waiter {
    double load_s;   /* its mean load, times its expected run */
    double latest_s; /* when it goes whatever the load */
    uint32_t group_id;
};

struct survey {
    struct survey *next;
    char pool[PATTERN_POOL_SIZE]; /* that was asked for */
    bool whole;                   /* it stands for the file system: no pool, or an unknown one */
    /* By the table: */
    size_t osts; /* that new files go to */
    size_t unknown_osts;
    size_t full_osts;
    double ost_bytes_per_s;
    double *loads;      /* ascending */
    double *slownesses; /* ascending */
    double mean_load;
    double steady_load; /* the part of the mean that never lets up */
    double burst_rate;  /* of the rest */
    const struct load_ost *bottleneck;
    /* By the books: */
    uint64_t charges_revision;
    double made_s;
    struct rival *rivals;
    size_t rival_count, rival_capacity;
    struct waiter *waiters;
    size_t waiter_count, waiter_capacity;
    int newborn_jobs, dying_jobs;
    struct contention charged; /* the rivals together */
    double seen_load;          /* the part of mean_load that heavy jobs account for */
    double startup_load;       /* of the rivals that still read their input */
    double startup_ends_s;
};

/* The survey of the pattern's pool, brought up to date. NULL when memory runs out. */
const struct survey *survey_of(const struct situation *situation, const struct pattern *pattern);

/* Frees a storage's list of them. */
void surveys_destroy(struct survey *first);

struct flow survey_flow(const struct survey *survey, const struct pattern *pattern);

/* What a job of any file system and pool puts on this one. */
struct contention survey_crowd(const struct survey *survey, const struct storage *storage,
                               const struct charge *charge);

/* The load by the table on the OSTs that a flow will get, weighted toward the busiest. */
double survey_load(const struct survey *survey, const struct flow *flow);

/* The expected slowness of the slowest of them; 1 if it is like the rest. */
double survey_slowness(const struct survey *survey, const struct flow *flow);
