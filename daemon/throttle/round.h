/* One round of bringing the servers' TBF rules in line with the requests. */
#pragma once

#include <stdbool.h>

#include "common/settings.h"

struct throttle_round {
    const char *state_dir;
    const struct settings *settings;
    const int *stop_fd; /* as in struct subprocess */
    bool remove_all;    /* iogated is stopping, and nobody else would remove them */
};

/* Starts the rules that are due, again where a server has lost one, and stops all others that were
 * ever started. `next_s` is when another round is needed: INFINITY if only after a new request. */
int throttle_round_run(const struct throttle_round *round, double *next_s, struct error *err);
