/* The traffic that a burst meets on a pool's OSTs, and how much it is slowed by it. */
#pragma once

#include "policy/flow.h"

/* Sums over flows, for a typical OST and in shares of its capacity. A zeroed crowd is empty. */
struct contention {
    double steady; /* the demand that is always there */
    double bursty; /* the mean of the rest, by which these three are weighted: */
    double rate;   /* a burst's rate */
    double reach;  /* the share of the pool that a burst covers */
    double nodes;  /* the nodes that wait for a burst */
};

/* One job, which uses each OST of the pool with the chance `reach`. */
struct contention crowd_of(const struct flow *flow, double reach, double nodes);

/* Adds `more`, times `weight`, which is negative to take it out. */
void crowd_add(struct contention *crowd, const struct contention *more, double weight);

/* Its mean demand, steady or not. */
static inline double crowd_load(const struct contention *crowd)
{
    return crowd->steady + crowd->bursty;
}

/* The mean size of the jobs whose bursts are met; `otherwise` if there are none. */
double crowd_nodes(const struct contention *crowd, double otherwise);

/* How many times as long as alone the flow's bursts are expected to take. The slowest of its
 * OSTs is `slowness` times slower than a typical one. */
double crowd_slowdown(const struct contention *crowd, const struct flow *flow, double slowness);
