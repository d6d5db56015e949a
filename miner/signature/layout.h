/* A sequence of bursts while it is laid out in time. */
#pragma once

#include "miner/signature/sequence.h"

struct layout {
    struct sample_set *set;
    struct phase_sequence sequence;
    double *scratch;                  /* one for each run of each phase */
    double paces[SIGNATURE_MAX_RUNS]; /* a run's silences over the typical ones */
    double max_crowding;              /* of a burst that had its OSTs to itself */
    double unevenness;
    double bytes_per_s; /* of a burst, when alone */
};

static inline bool layout_was_alone(const struct layout *layout, const struct io_phase *phase,
                                    size_t run)
{
    return phase->clean[run] && phase->bursts[run]->crowding <= layout->max_crowding;
}

/* Sets each phase's gap_s, given the durations. Returns their standard error, as a share. */
double layout_fit_gaps(struct layout *layout);
