/* Places samples whose clock counts from boot, as in Lustre 2.15.0 and 2.15.1, in a recorded log.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define UPTIME_TARGETS_MAX 65536

/* Start with all zero. */
struct uptimes {
    struct uptime *targets;
    size_t count;
    size_t capacity;
    size_t last;
};

/* Turns *time_ms from time since boot into epoch time. `date_ms` is the last date that the log
 * gave: it is taken as the time of the target's first sample after it. */
int uptimes_place(struct uptimes *uptimes, const char *target, int64_t date_ms, int64_t *time_ms,
                  struct error *err);

void uptimes_release(struct uptimes *uptimes);
