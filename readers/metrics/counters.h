/* Turns rows of time, target and two counters into samples, for the formats that have such rows. */
#pragma once

#include "readers/format.h"
#include "readers/io/names.h"

struct counter_row {
    const char *time;
    const char *target;
    const char *read_bytes;
    const char *write_bytes;
    const char *last; /* the one of these that ends its line, or NULL */
};

struct counters {
    struct reading *reading;
    struct names targets;
    bool decimal_comma;
};

struct counters counters_start(struct reading *reading);

/* Delivers the row, or counts why not. One target's rows must come in order of time, in either
 * direction, only where the local time repeats. */
int counters_add(struct counters *counters, const struct counter_row *row, struct error *err);

void counters_release(struct counters *counters);
