/* Jobs of one period that start together burst together for hours. This finds the gaps. */
#pragma once

#include "policy/pool_load.h"

struct stagger {
    /* The running jobs of the same period, as if their timing were unknown. */
    struct contention peers;
    /* How many times as often as by chance the job would meet their bursts: */
    double now;    /* if it started now */
    double later;  /* if it started in the next gap, */
    double wait_s; /* which is this far off; 0 if there is no better time than now */
};

struct stagger stagger_find(const struct pool_load *pool, const struct ost_demand *demand,
                            double run_s, double now_s);
