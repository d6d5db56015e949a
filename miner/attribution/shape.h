/* A kind of event that may be one application's. Its footprint and its size on each OST stay the
 * same under contention and at any sampling step, so those two identify it. */
#pragma once

#include "miner/attribution/events.h"
#include "miner/runs.h"

#define SHAPE_MAX_SEEDS 10
/* The most that a collision is taken to multiply a size, or divide a footprint, by. */
#define SHAPE_DISTORTION 2.5

struct shape {

    double ost_size;
    double footprint;
    double length_s; /* 0 for any */
    double step_s;
    int kind;        /* enum event_kind, with its direction */
    bool steps_only; /* of rises and falls: not those that stand for a long burst */
    bool strict;     /* allows little spread, and asks for its length too */
};

struct shape shape_of(const struct event *event, int kind);

/* One that is taken matches nothing. */
bool shape_matches(const struct shape *shape, const struct event *event);

/* Whether `event` could be a burst of this shape, run together with others. */
bool shape_may_hide_in(const struct shape *shape, const struct event *event);

/* Whether it could be one that a collision has swollen or broken up. */
bool shape_may_be_remains(const struct shape *shape, const struct event *event);

/* Events picked from a list, in its order. Starts zeroed. Whoever owns it checks `failed`, which
 * says that memory ran out, when done. */
struct picks {
    const struct event **items;
    size_t count;
    size_t capacity;
    bool failed;
};

void picks_add(struct picks *picks, const struct event *event);

/* Adds the events of this shape that start in [from_s, to_s). */
void shape_pick(const struct shape *shape, const struct events *events, double from_s, double to_s,
                struct picks *picks);

/* The value of a member that `share` of the events stay below, from at most PICKS_SAMPLE of them
 * spread evenly. There must be one. */
#define PICKS_SAMPLE 1024
double picks_quantile(const struct picks *picks, double share,
                      double (*value)(const struct event *event));

/* Moves the shape to the middle of these events, of which there must be one. */
void shape_fit(struct shape *shape, const struct picks *picks);

/* How often each size of burst occurs, in all and in an application's runs. */
struct census;

/* Counts the bursts that are not taken. */
struct census *census_create(const struct events *events);
void census_destroy(struct census *census);

/* The shapes that recur in most of the runs and are rarest elsewhere, best first; returns how many.
 * `tally` is a census to work in, made from NULL. */
size_t census_seeds(const struct census *all, struct census *tally, const struct run *runs,
                    size_t run_count, struct shape seeds[SHAPE_MAX_SEEDS]);
