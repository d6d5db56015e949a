/* The traffic that a burst meets on a pool's OSTs, and how much it is slowed by it. */
#pragma once

#include "policy/ost_demand.h"

/* Sums over jobs, for a typical OST and in shares of its capacity. Zeroed, there is none. */
struct contention {
    double steady; /* the demand that is always there */
    double bursty; /* the mean of the rest, by which these three are weighted: */
    double rate;   /* a burst's rate */
    double reach;  /* the share of the pool that a burst covers */
    double nodes;  /* the nodes that wait for a burst */
};

/* One job, which uses each OST of the pool with the chance `reach`. */
struct contention contention_of(const struct ost_demand *demand, double reach, double nodes);

/* Adds `more`, times `weight`, which is negative to take it out. */
void contention_add(struct contention *others, const struct contention *more, double weight);

/* Its mean demand, steady or not. */
static inline double contention_load(const struct contention *others)
{
    return others->steady + others->bursty;
}

/* The mean size of the jobs whose bursts are met; `otherwise` if there are none. */
double contention_nodes(const struct contention *others, double otherwise);

/* How many times as long as alone the job's bursts are expected to take. The slowest of its
 * OSTs is `slowness` times slower than a typical one. */
double contention_slowdown(const struct contention *others, const struct ost_demand *demand,
                           double slowness);
