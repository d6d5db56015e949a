/* Where a source's records go: to the load table, and to the history. */
#pragma once

#include <stdatomic.h>

#include "daemon/load/tracker.h"

struct recorder;

struct relay {
    struct tracker *tracker;
    struct recorder *recorder; /* NULL: to the table alone */
    atomic_bool closed;        /* it refuses further records */
};

/* Takes all records but those of job logs. `relay` outlives it. */
struct record_sink relay_sink(struct relay *relay);
