/* What the default rule knows of one pool: its OSTs by the load table, and the heavy jobs that are
 * charged to them. It is worked out once for many decisions. Loads are shares of capacity. */
#pragma once

#include "policy/rules/contention.h"
#include "policy/rules/rule.h"

/* A running heavy job. */
struct running_job {
    struct contention contention;
    double period_s; /* 0 if its bursts cannot be timed */
    double burst_s;
    double start_s;
    double first_burst_s; /* the middle of its first burst */
    double left_s;        /* of its expected run */
    uint64_t campaign;
};

#define RELEASE_BINS 64

/* The campaigns that the gate delays, by their next jobs' mean load times expected run. */
struct delayed_work {
    size_t campaigns;
    double load_s;
    double due_load_s[RELEASE_BINS]; /* by their release, in even steps up to the maximum delay */
};

/* What one user's or account's running jobs are charged, in shares of the capacity. */
struct owner_load {
    double of[RESOURCES];
};

/* A user with a job that waits for a resource. */
struct waiting_user {
    uint64_t user; /* 0: there is none */
    double load;
};

struct pool_load {
    struct pool_load *next;
    char name[PATTERN_POOL_SIZE]; /* that was asked for */
    bool whole;                   /* it stands for the file system: no pool, or an unknown one */
    /* By the table: */
    size_t osts; /* that new files go to */
    size_t unknown_osts;
    size_t full_osts;
    double ost_bytes_per_s;
    double span_s;
    double *loads;      /* ascending */
    double *slownesses; /* ascending */
    double mean_load;
    double steady_load;    /* the part of the mean that is always there */
    double burst_rate;     /* of the rest */
    double recent_load;    /* the mean of the last minute or so; NAN if unknown */
    double sustained_load; /* the level that it has held for that time */
    const struct load_ost *bottleneck;
    /* By the charges: */
    uint64_t charges_revision;
    double made_s;
    struct running_job *running;
    size_t running_count, running_capacity;
    struct delayed_work delayed;
    struct idmap users, accounts;                   /* struct owner_load, by charge_owner() */
    struct waiting_user least_served[RESOURCES][2]; /* those with the least load, least first */
    double metadata_charged; /* on the whole file system, as a share of its capacity */
    double metadata_seen;    /* the part of that which its counters show already */
    double long_burst_load;  /* of running jobs whose ordinary bursts count as sustained */
    int starting_jobs, ending_jobs;
    struct contention charged; /* the running jobs together */
    double seen_load;          /* the part of mean_load that heavy jobs account for */
    double startup_load;       /* of those that still read their input */
    double startup_ends_s;
};

/* The load of a pool, or with "" of the file system, brought up to date. NULL when memory runs out.
 */
const struct pool_load *pool_load_find(const struct rule_input *input, const char *name);

struct ost_demand pool_load_demand(const struct pool_load *pool, const struct pattern *pattern);

/* The mean load that a job puts on the pool, times its expected run. */
double pool_load_work_s(const struct pool_load *pool, const struct fs_load *fs,
                        const struct pattern *pattern, double limit_s);

/* What a job of any file system and pool puts on this one. */
struct contention pool_load_contention(const struct pool_load *pool, const struct fs_load *fs,
                                       const struct charge *charge);

/* The load by the table on the OSTs that a job will get, weighted toward the busiest. */
double pool_load_expected(const struct pool_load *pool, const struct ost_demand *demand);

/* The expected slowness of the slowest of them; 1 if it is like the rest. */
double pool_load_slowness(const struct pool_load *pool, const struct ost_demand *demand);
