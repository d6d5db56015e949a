/* Turns rows of time, target and two counters into samples, for the formats that have such rows. */
#pragma once

#include "readers/format.h"

#define COUNTERS_TARGETS_MAX 65536

struct counter_row {
    const char *time;
    const char *target;
    const char *read_bytes;
    const char *write_bytes;
};

/* Start with all but `reading` zero. */
struct counters {
    struct reading *reading;
    struct counters_target *targets;
    size_t count;
    size_t capacity;
    uint32_t *slots; /* a hash table of places in `targets`, from 1 */
    size_t last;
};

/* Delivers the row, or counts why not. One target's rows must come in order of time, in either
 * direction, only where the local time repeats. */
int counters_add(struct counters *counters, const struct counter_row *row, struct error *err);

void counters_release(struct counters *counters);
