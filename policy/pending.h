/* What the gate keeps of a pending job. */
#pragma once

#include "common/settings.h"
#include "policy/job.h"
#include "statefiles/decision.h"

/* All zero for a job that has not waited. */
struct wait {
    double first_s;
    double max_delay_s; /* the lowest that has been in force since */
    double latest_s;    /* what its owner was told */
    double release_s;   /* when it goes whatever the load: latest_s, or earlier */
    int cause;          /* why it goes then: CAUSE_MAX_DELAY or CAUSE_TOO_MANY */
    bool placed;        /* release_s has been spaced from the others' */
};

/* A job's names, which a change of settings may exempt while it waits. */
struct pending_names {
    char qos[SETTINGS_NAME_SIZE], partition[SETTINGS_NAME_SIZE];
    char account[SETTINGS_NAME_SIZE], reservation[SETTINGS_NAME_SIZE];
};

/* A pending job, array or heterogeneous job. */
struct pending {
    struct decision decision; /* the latest */
    struct gate_job job;      /* without its pointers */
    struct pending_names names;
    struct wait wait;
    bool noted; /* the caller has had an answer, which was: */
    bool noted_delay;
    int noted_cause;
};

void pending_set_job(struct pending *pending, const struct gate_job *job);

/* The result points into both. */
struct gate_job pending_job(const struct pending *pending, const struct pattern *pattern);
