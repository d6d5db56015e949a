/* Bytes for each interval, where cumulative counters are expected: finds them, or sums them up. */
#pragma once

#include "readers/io/names.h"
#include "readers/options.h"

/* So many changes of counters are enough to tell. */
#define INCREMENTS_CHANGES_JUDGED 10000

struct increments {
    struct names targets;
    size_t changes; /* from one sample of a target to its next */
    size_t falls;
};

struct increments increments_start(void);

/* Takes a sample of bytes as it was read, and sets `counters` to those that are to be delivered.
 * Returns how many, from 0 to 3, or -1. */
int increments_add(struct increments *increments, enum reader_bytes meaning,
                   const struct counter_sample *sample, struct counter_sample counters[3],
                   struct error *err);

/* Whether the counters fell too often for resets: 0 if not; else `err` says so, and it returns 1
 * while few samples show it, and then -1. */
int increments_check(const struct increments *increments, struct error *err);

void increments_release(struct increments *increments);
