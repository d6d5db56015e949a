/* What each policy would have done with a site's history, and how far to trust that. Read the
 * workload once, and run it at as many capacities as are in doubt. */
#pragma once

#include "analysis/gate/replay_workload.h"

#define REPLAY_ALL_POLICIES (-1)

struct replay_options {
    const struct control *control; /* the gate's rules run as it configures them */
    int policy;                    /* enum cluster_policy; CLUSTER_NONE always runs too */
    double capacity_bytes_per_s;   /* of the whole main file system; 0: the workload's */
    uint64_t seed;
    /* NULL, or room for one for each job: with no gate, and under the last policy. */
    struct cluster_outcome *ungated, *outcomes;
};

/* Without a gate, the simulation should come out as the history did. */
enum replay_check {
    REPLAY_UNCHECKED, /* no run could be timed */
    REPLAY_AGREES,
    REPLAY_UNEXPLAINED, /* it lacks so much of the traffic that agreement would mean nothing */
    REPLAY_DISAGREES,
    REPLAY_UNDERSTATES, /* it shows under half of the measured excess */
    REPLAY_OVERSTATES,  /* or over twice */
};

struct replay_figures {
    struct cluster_summary policies[CLUSTER_POLICIES]; /* with the real wait in the turnaround */
    double saved_node_hours[CLUSTER_POLICIES];
    double capacity_bytes_per_s; /* that was used */
    bool capacity_assumed;
    double served_bytes;       /* by the servers' counters; 0 without them */
    double unexplained_share;  /* of those bytes, that no job accounts for; NAN without them */
    double unexplained_busy_s; /* for how long such traffic alone took half of a file system */
    double measured_slowdown;  /* the mean of the timed runs; NAN without one */
    enum replay_check check;
};

bool replay_runs_policy(const struct replay_options *options, int policy);

int replay_run(const struct replay_workload *workload, const struct replay_options *options,
               struct replay_figures *figures, struct error *err);
