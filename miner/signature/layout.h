/* A chain of bursts while it is laid out in time. */
#pragma once

#include "miner/signature/chain.h"

struct layout {
    struct sample_set *set;
    struct chain chain;
    double *scratch;                  /* one for each run of each link */
    double paces[SIGNATURE_MAX_RUNS]; /* a run's silences over the typical ones */
    double max_crowding;              /* of a flow that had its OSTs to itself */
    double unevenness;
    double bytes_per_s; /* of a burst, when alone */
};

static inline bool layout_was_alone(const struct layout *layout, const struct link *link,
                                    size_t run)
{
    return link->clean[run] && link->flows[run]->crowding <= layout->max_crowding;
}

/* Sets each link's gap_s, given the durations. Returns their standard error, as a share. */
double layout_fit_silences(struct layout *layout);
