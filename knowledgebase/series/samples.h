/* One target's counter samples in memory. For this folder only. */
#pragma once

#include <stdbool.h>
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

bool samples_differ(const struct sample *a, const struct sample *b);

/* How new samples fit among those that are known. */
struct samples_fit {
    size_t conflicts; /* other counters at the same instant */
    size_t between;   /* samples between two known ones, whose counters rise */
    size_t outside;   /* those of them whose counters are not between too */
    /* The instants where the known sample is the new one cut short; the new one is kept. */
    struct samples cut;
};

/* Drops from the sorted `items` the instants that `known` has, and lowers *count to match. Adds to
 * `fit`. */
int samples_subtract(struct sample *items, size_t *count, const struct samples *known,
                     struct samples_fit *fit, struct error *err);

/* Drops the sorted samples in [from_ms, to_ms), and returns how many. */
size_t samples_remove(struct samples *samples, int64_t from_ms, int64_t to_ms);

/* How many of the sorted `items` are earlier than `time_ms`. */
size_t samples_before(const struct sample *items, size_t count, int64_t time_ms);

/* Bytes read and written per second between two samples, a fallen counter counting as 0. */
double samples_rate(const struct sample *from, const struct sample *to);
