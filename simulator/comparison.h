/* One workload under several policies, each with what a site would know and with the truth. */
#pragma once

#include "simulator/workload/warm_up.h"

/* What the gate knows before the first job. */
enum prior_knowledge {
    PRIOR_MINED,   /* the jobs of a warm-up, and what the miner found in its logs */
    PRIOR_KNOWN,   /* the true patterns */
    PRIOR_HISTORY, /* the jobs of a warm-up */
    PRIOR_NONE,
};

struct comparison_request {
    struct scenario scenario;
    const char *trace; /* NULL: the jobs are generated */
    int first_policy, last_policy;
    double setting; /* 0: the best */
    uint64_t seed;
    enum prior_knowledge prior;
    enum workload_part warm_up;
    enum cluster_source source;
    struct progress_callback progress;
};

struct comparison {
    struct cluster_summary policies[CLUSTER_POLICIES];
    struct cluster_summary known[CLUSTER_POLICIES]; /* when told the true patterns */
    struct workload_learning learning;              /* with PRIOR_MINED */
};

int comparison_run(const struct comparison_request *request, const struct settings *settings,
                   struct comparison *result, struct error *err);
