/* A job's or an application's demand on the storage, and how it is known. */
#pragma once

#include <stdbool.h>

#include "common/appkey.h"
#include "common/target.h"
#include "statefiles/record.h"

/* Lustre's longest pool name has 15 characters. */
#define PATTERN_POOL_SIZE 16

/* Where a demand comes from. policy/match.h says which goes first. */
enum demand_basis {
    BASIS_MINED,    /* a validated application */
    BASIS_PINNED,   /* by an administrator */
    BASIS_RUNNING,  /* running jobs of the same campaign, as measured now */
    BASIS_HISTORY,  /* ended jobs of this user, name and node count */
    BASIS_SIMILAR,  /* this user's ended jobs of a like name or size */
    BASIS_DECLARED, /* --io-pattern */
    BASIS_NONE,     /* nothing is known of the job */
    BASIS_UNKNOWN,  /* in a record of another release; stays last */
};

/* What a forecast's ended jobs have in common with the job, beside their user. */
enum demand_likeness {
    LIKE_NAME,
    LIKE_SIZE,
    LIKE_USER, /* nothing else */
};

/*
 * Either periodic bursts or, where `steady`, I/O without a period that is known by its mean
 * rate: period_s is then 0, and so is burst_bytes unless single bursts were seen. An application
 * whose period the sampling cannot resolve is described in that way too.
 */
struct pattern {
    struct appkey key;
    char filesystem[FILESYSTEM_NAME_SIZE];
    int runs;
    double period_s; /* from one burst's start to the next, without contention */
    double burst_bytes;
    double burst_bytes_per_s;     /* over all its OSTs, during a burst */
    int footprint;                /* OSTs in one burst */
    double runtime_s;             /* of a typical run */
    char pool[PATTERN_POOL_SIZE]; /* that holds all its OSTs; empty for the whole file system */
    bool steady;                  /* burst_bytes_per_s is its rate all through the run */
    bool peak_is_lower_bound;     /* the samples were too long to show burst_bytes_per_s in full */
    double first_burst_s;         /* from the job's start to its first burst; 0 if unknown */
    double read_share;            /* of its bytes, from 0 to 1, without the start-up read */
    double startup_read_bytes;    /* read once as a run begins; 0 if none */
    double startup_read_s;        /* how long that takes */
    double confidence; /* from 0 to 1, that the pattern is this application's; 0 if unrated */
    double metadata_ops_per_s; /* its mean; 0 if unknown */
    int basis;                 /* enum demand_basis */
    char basis_word[RECORD_WORD_SIZE];
    int likeness; /* enum demand_likeness, of BASIS_SIMILAR */
};

extern const char *const demand_basis_names[];
extern const struct field pattern_fields[];

/* Whether it is worked out for each job, and may be light: running, history, similar and none. */
bool basis_is_forecast(int basis);

const char *pattern_basis_name(const struct pattern *pattern);

/* The share of its time that the application spends in I/O, from 0 to 1; 1 if steady. */
double pattern_io_share(const struct pattern *pattern);

/* Its demand averaged over a whole period, or its steady rate. */
double pattern_mean_bytes_per_s(const struct pattern *pattern);

/* The demand on each of its OSTs during a burst. */
double pattern_ost_bytes_per_s(const struct pattern *pattern);
