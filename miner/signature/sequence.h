/* The bursts that recur from run to run. Contention stretches a burst and shifts all that follows,
 * but leaves its volume and the silence after it alone, so those two are what is compared. */
#pragma once

#include "miner/signature/sample.h"

/* One burst of the application. */
struct io_phase {
    struct ost_burst *bursts[SIGNATURE_MAX_RUNS]; /* what began on time in each run, or NULL */
    bool clean[SIGNATURE_MAX_RUNS];               /* it has the burst's volume too */
    double gap_s;                                 /* the typical silence before it */
    double duration_s;                            /* without contention; set by the layout */
    double bytes;
    size_t osts;
    double support; /* the share of runs with a burst, plus the share with a clean one */
};

struct phase_sequence {
    struct io_phase *phases; /* in order; release with free() */
    size_t count, capacity;
};

/* -1 when memory runs out. */
int sequence_find(struct phase_sequence *sequence, const struct sample_set *set);

/* How far one run's silence may be from the typical one. */
double sequence_tolerance_s(double gap_s, double step_s);

/* The lower quartile of the clean bursts' lengths, since contention only adds. */
double phase_duration_s(const struct io_phase *phase);
