/* A probe: bursts of every size, concurrency and layout on every target, within bounds. */
#pragma once

#include <signal.h>

#include "analysis/probe/targets.h"
#include "common/records.h"

#define PROBE_MAX_CHOICES 16

struct probe_plan {
    struct probe_targets targets;
    double sizes[PROBE_MAX_CHOICES]; /* bytes, of each writer */
    size_t size_count;
    double concurrencies[PROBE_MAX_CHOICES];
    size_t concurrency_count;
    bool separate, shared;
    uint64_t repeats;
    double max_s;
    double max_bytes; /* written, by all tasks together */
    const volatile sig_atomic_t *interrupted;
};

struct probe_result {
    struct probe_sample *samples; /* of all tasks, in task 0 alone; they point into the plan */
    size_t count, capacity;
    uint32_t rank, tasks;
    bool cut_short; /* by a bound or a signal */
};

/* Under srun each task takes one target, and all burst at once. Free result->samples, after a
 * failure too. */
int probe_run(const struct probe_plan *plan, struct probe_result *result, struct error *err);
