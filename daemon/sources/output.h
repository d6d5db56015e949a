/* Where a source's records go: to the load table, and to the history. */
#pragma once

#include <stdatomic.h>

#include "daemon/history/recorder.h"

struct source_output {
    struct tracker *tracker;
    struct recorder *recorder; /* NULL: to the table alone */
    atomic_bool closed;        /* it refuses further records */
};

/* Takes all records but those of job logs. `output` outlives it. */
struct record_sink source_output_sink(struct source_output *output);
