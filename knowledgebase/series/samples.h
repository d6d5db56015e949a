/* One target's counter samples in memory. For this folder only. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define HOUR_MS INT64_C(3600000)
#define SAMPLE_TIME_LIMIT_MS INT64_C(253402300800000) /* the year 10000 */

struct sample {
    int64_t time_ms;
    uint64_t read_bytes;
    uint64_t write_bytes;
    int64_t cleared_ms;
};

/* Starts zeroed. */
struct samples {
    struct sample *items;
    size_t count;
    size_t capacity;
};

/* Makes room for `more` after those it has. */
int samples_reserve(struct samples *samples, size_t more, struct error *err);

/* Frees the items and leaves it empty. */
void samples_clear(struct samples *samples);

/* Sorts the items from index `from` by time, and keeps the first of each instant. Adds to
 * `conflicts`, which may be NULL, the dropped ones whose counters differed. */
int samples_sort(struct samples *samples, size_t from, size_t *conflicts, struct error *err);

/* Drops from the sorted `items` the instants that `known` has, and returns how many remain. */
size_t samples_subtract(struct sample *items, size_t count, const struct samples *known,
                        size_t *conflicts);

/* How many of the sorted `items` are earlier than `time_ms`. */
size_t samples_before(const struct sample *items, size_t count, int64_t time_ms);

/* Bytes read and written per second between two samples, a fallen counter counting as 0. */
double samples_rate(const struct sample *from, const struct sample *to);
