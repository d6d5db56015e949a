/* The two bounds on delay: how long a job waits, and how many do. */
#pragma once

#include "common/idmap.h"
#include "common/settings.h"
#include "policy/gate.h"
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

/* A pending job, array or heterogeneous job in the gate's books. */
struct pending {
    struct decision decision; /* the latest */
    struct gate_job job;      /* without its pointers */
    struct pending_names names;
    struct wait wait;
    bool told; /* the caller has had an answer, which was: */
    bool told_delay;
    int told_cause;
};

struct wait bounds_start_wait(const struct policy_settings *policy, double first_s);

/* Keeps the rest of the wait within the maximum delay, also after the clock stepped back. */
void bounds_tighten(struct wait *wait, const struct policy_settings *policy, double now_s);

/* One task of an array started, and others remain. */
void bounds_task_started(struct wait *wait, const struct policy_settings *policy, double now_s);

/* Brings release times forward so that both bounds hold, the longest waiting go first, and no two
 * go together. `pending` holds struct pending; `last_shed_s` starts at 0 and is kept between calls.
 */
void bounds_schedule(const struct idmap *pending, const struct policy_settings *policy,
                     double now_s, double *last_shed_s);
