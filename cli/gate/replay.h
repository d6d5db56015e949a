/* The two halves of `iogate replay`. */
#pragma once

#include "analysis/gate/replay.h"
#include "cli/cli.h"
#include "cli/output/progress.h"

struct replay_request {
    struct replay_selection selection;
    struct replay_options options;
    struct progress *progress; /* that the selection reports to */
    bool by_job;               /* list jobs rather than totals */
};

/* Simulates the history under the policies. */
int replay_policies(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                    struct error *err);

/* Holds the recorded decisions against the runs as they turned out. */
int replay_decisions(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                     struct error *err);
