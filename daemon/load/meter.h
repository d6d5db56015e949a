/* The recent growth of two cumulative counters, with older growth fading out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/clock.h"

struct meter_reading {
    int64_t time_ms;
    uint64_t count;
    uint64_t amount;
};

/* Zero at first. */
struct meter {
    struct meter_reading last;
    double newest_s; /* the end of the newest interval, by the steady clock */
    double seconds;  /* these three have faded alike, so their ratios are rates */
    double count;
    double amount;
};

/* Growth fades by e in `memory_s`. Late readings, resets and gaps over `max_gap_s` add nothing. */
void meter_add(struct meter *meter, struct meter_reading reading, double memory_s, double max_gap_s,
               struct clock_pair now);

bool meter_is_fresh(const struct meter *meter, double steady_s, double stale_after_s);
