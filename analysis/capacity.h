/* The OSTs' capacities, for judging the history as the gate judges the present. */
#pragma once

#include "knowledgebase/kb.h"

#define CAPACITY_WARNING \
    "the OSTs' capacity is only assumed, and the result depends on it; set load.ost_capacity"

struct capacities {
    double *bytes_per_s; /* for each of kb_targets, in its order; release with free() */
    double mean_bytes_per_s;
    bool assumed; /* for at least one OST, nothing better than the default was known */
};

/* As configured; else as they were measured or learned, whether or not iogated runs. */
int capacities_read(struct capacities *capacities, struct kb *kb, const struct settings *settings,
                    const char *filesystem, struct error *err);
