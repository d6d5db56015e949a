/* The two halves of `iogate replay`. */
#pragma once

#include "analysis/gate/history.h"
#include "cli/cli.h"

struct replay_request {
    struct history_options history;
    int policy;  /* enum cluster_policy; -1 for all */
    bool by_job; /* list jobs rather than totals */
    uint64_t seed;
};

/* Simulates the history under the policies. */
int replay_policies(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                    struct error *err);

/* Holds the recorded decisions against the runs as they turned out. */
int replay_decisions(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                     struct error *err);
