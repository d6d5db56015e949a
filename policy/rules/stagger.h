/* Jobs of one period that start together burst together for hours. This finds the gaps. */
#pragma once

#include "policy/pool_load.h"

struct stagger {
    struct contention peers; /* the rivals of the flow's period, as if their timing were unknown */
    /* How many times as often as by chance the flow would meet their bursts: */
    double now;    /* if it started now */
    double later;  /* if it started in the next gap, */
    double wait_s; /* which is this far off; 0 if there is no better time than now */
};

struct stagger stagger_find(const struct survey *survey, const struct flow *flow, double now_s);
