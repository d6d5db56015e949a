/* The recent growth of two cumulative counters, with older growth decaying. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/clock.h"

struct rate_reading {
    int64_t time_ms;
    uint64_t count;
    uint64_t amount;
};

/* Zero at first. */
struct moving_rate {
    struct rate_reading last;
    double newest_s; /* the end of the newest interval, by the steady clock */
    double seconds;  /* these three have decayed alike, so their ratios are rates */
    double count;
    double amount;
};

/* Growth decays by e in `decay_s`. Late readings, resets and gaps over `max_gap_s` add nothing. */
void moving_rate_add(struct moving_rate *rate, struct rate_reading reading, double decay_s,
                     double max_gap_s, struct clock_pair now);

bool moving_rate_is_fresh(const struct moving_rate *rate, double steady_s, double stale_after_s);
