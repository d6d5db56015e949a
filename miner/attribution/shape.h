/* A kind of event that may be one application's. Its footprint and its size on each OST stay the
 * same under contention and at any sampling step, so those two identify it. */
#pragma once

#include "miner/attribution/events.h"
#include "miner/runs.h"

#define SHAPE_MAX_SEEDS 8

struct shape {
    int kind; /* enum event_kind, with its direction */
    double ost_size;
    double footprint;
    double length_s;
    double step_s;
    bool strict; /* allows little spread, and asks for its length too */
};

struct shape shape_of(const struct event *event, int kind);

bool shape_matches(const struct shape *shape, const struct event *event);

/* Whether `event` could be a burst of this shape, run together with others. */
bool shape_may_hide_in(const struct shape *shape, const struct event *event);

/* Events picked from a list, in its order. Starts zeroed. Whoever owns it checks `failed`, which
 * says that memory ran out, when done. */
struct picks {
    const struct event **items;
    size_t count;
    size_t capacity;
    bool failed;
};

void picks_add(struct picks *picks, const struct event *event);

/* The value of a member that `share` of the events stay below, from at most PICKS_SAMPLE of them
 * spread evenly. There must be one. */
#define PICKS_SAMPLE 1024
double picks_quantile(const struct picks *picks, double share,
                      double (*value)(const struct event *event));

/* Moves the shape to the middle of these events, of which there must be one. */
void shape_fit(struct shape *shape, const struct picks *picks);

/* How often each size of burst occurs, in all and in an application's runs. */
struct census;

/* Counts all bursts. */
struct census *census_create(const struct events *events);
void census_destroy(struct census *census);

/* The shapes that recur in most of the runs and are rarest elsewhere, best first; returns how many.
 * `tally` is a census to work in, made from NULL. */
size_t census_seeds(const struct census *all, struct census *tally, const struct run *runs,
                    size_t run_count, struct shape seeds[SHAPE_MAX_SEEDS]);
