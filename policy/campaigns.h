/* Every job that runs, heavy or not, by campaign, and what has been measured of each campaign. */
#pragma once

#include "policy/charges.h"
#include "policy/resource.h"

enum measured_by {
    MEASURED_NOT,
    MEASURED_BY_JOB_STATS,
    MEASURED_BY_SSTAT,
    MEASURED_BY_RISE, /* in the servers' load, after its jobs started */
};

/* What one job of a campaign uses of one resource. */
struct measurement {
    int by; /* enum measured_by */
    double rate;
    double age_s;  /* of the oldest job that was measured */
    bool inflated; /* sstat has counted far more than the servers did */
};

struct campaign {
    uint32_t running;
    uint32_t jobs; /* those, and the ones that ended lately */
    double first_start_s;
    double last_end_s;
    bool is_array;
    /* These are measure.c's: */
    char filesystem[FILESYSTEM_NAME_SIZE]; /* that it uses most; empty if unknown */
    struct measurement measured[RESOURCES];
    int measured_jobs;
    double peak_bytes_per_s;    /* of one job in one interval, lately */
    uint32_t osts;              /* that one job uses; 0 if unknown */
    struct campaign_sums *sums; /* freed with free() */
};

struct started_job {
    struct charge charge; /* with the demand that was forecast for it */
    struct campaign *campaign;
};

/* Zeroed, it is empty. */
struct campaigns {
    struct idmap jobs;   /* struct started_job, by id */
    struct idmap by_key; /* struct campaign */
};

/* NULL when memory runs out. */
struct started_job *campaigns_start(struct campaigns *campaigns, const struct gate_job *job,
                                    double start_s);
void campaigns_end(struct campaigns *campaigns, uint32_t id, double now_s);

/* Forgets the jobs that ended more than `ended_s` ago, and the campaigns that have had none running
 * for `idle_s` and are not among the keys of `pending`. */
void campaigns_expire(struct campaigns *campaigns, const struct idmap *pending, double ended_s,
                      double idle_s, double now_s);

void campaigns_shift_clock(struct campaigns *campaigns, double step_s);
void campaigns_clear(struct campaigns *campaigns);
