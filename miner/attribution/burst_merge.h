/* A burst whose OSTs start apart or get unlike shares, or that tails off, makes several events. A
 * train is found by one of them; this adds the others. */
#pragma once

#include "miner/attribution/candidate.h"

struct whole_burst {
    double bytes;
    double length_s;
    double footprint;
};

/* Whether `other` is so close to one of the train's bursts that it may be a fragment of it. */
bool burst_adjoins(const struct candidate *candidate, const struct ost_event *burst,
                   const struct ost_event *other);

/* Measures the bursts of an accepted train with what regularly touches them, or among tasks by
 * the OSTs that their collisions cut off. False if there is nothing to add. */
bool burst_merge(const struct events *events, const struct candidate *candidate,
                 struct whole_burst *whole);
