/* What the gate keeps of pending jobs, by campaign. */
#pragma once

#include "common/settings.h"
#include "policy/charges.h"
#include "policy/resource.h"
#include "statefiles/decision.h"

/* All zero for a campaign that has not waited. */
struct wait {
    double first_s;
    double max_delay_s; /* the lowest that has been in force since */
    double latest_s;    /* what its owner was told */
    double release_s;   /* when it goes whatever the load: latest_s, or earlier */
    int cause;          /* why it goes then: CAUSE_MAX_DELAY or CAUSE_TOO_MANY */
    bool placed;        /* release_s has been spaced from the others' */
    bool releasing;     /* it is overdue, and its jobs have begun to go */
};

/* A job's names, which a change of settings may exempt while it waits. */
struct pending_names {
    char user[SETTINGS_NAME_SIZE], qos[SETTINGS_NAME_SIZE], partition[SETTINGS_NAME_SIZE];
    char account[SETTINGS_NAME_SIZE], reservation[SETTINGS_NAME_SIZE];
};

/* The pending jobs of one campaign. They share one wait. */
struct pending_campaign {
    uint64_t key;
    struct wait wait;
    struct pending *first; /* the delayed one with the lowest id, else any; NULL until a recount */
    uint32_t records;      /* its struct pendings */
    uint32_t jobs;         /* the same with each array's tasks */
    uint64_t user;         /* by charge_owner() */
    double asked_s;        /* when Slurm last had nodes for one of them */
    double no_data_s;      /* since when it has been delayed without a load to judge by; else 0 */
    bool waits_for[RESOURCES];
};

/* A pending job, array or heterogeneous job that the gate has been asked about. */
struct pending {
    struct pending_campaign *campaign;
    struct decision decision; /* the latest */
    struct gate_job job;      /* without its pointers */
    struct pattern forecast;
    struct pending_names names;
    double passed_wait_s; /* the start of its wait, if a later job of its campaign has passed it */
    bool noted;           /* the caller has had an answer, which was: */
    bool noted_delay;
    int noted_cause;
};

/* Zeroed, it is empty. */
struct pending_set {
    struct idmap jobs;      /* struct pending, by group */
    struct idmap campaigns; /* struct pending_campaign, by key */
};

/* Adds or updates the job, but not its decision. NULL when memory runs out. */
struct pending *pending_put(struct pending_set *set, const struct gate_job *job);

/* A campaign goes with its last job. */
void pending_remove(struct pending_set *set, uint32_t group_id);

/* The result points into `pending`. */
struct gate_job pending_job(const struct pending *pending);

/* Makes the job its campaign's first, if it has the better claim. */
void pending_offer_first(struct pending *pending);

/* Finds every campaign's first job. */
void pending_recount(struct pending_set *set);

void pending_shift_clock(struct pending_set *set, double step_s);
void pending_clear(struct pending_set *set);
