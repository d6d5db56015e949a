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
    int kind;    /* enum event_kind, with its direction */
    bool strict; /* allows little spread, and asks for its length too */
};

struct shape shape_of(const struct ost_event *event, int kind);

/* One that is taken matches nothing. */
bool shape_matches(const struct shape *shape, const struct ost_event *event);

/* Whether `event` could be a burst of this shape, run together with others. */
bool shape_may_hide_in(const struct shape *shape, const struct ost_event *event);

/* Whether it could be one that a collision has swollen or broken up. */
bool shape_may_be_fragment(const struct shape *shape, const struct ost_event *event);

/* Events picked from a list, in its order. Starts zeroed. Whoever owns it checks `failed`, which
 * says that memory ran out, when done. */
struct selection {
    const struct ost_event **items;
    size_t count;
    size_t capacity;
    bool failed;
};

void selection_add(struct selection *selection, const struct ost_event *event);

/* Adds the events of this shape that start in [from_s, to_s). */
void shape_pick(const struct shape *shape, const struct events *events, double from_s, double to_s,
                struct selection *selection);

/* The value of a member that `share` of the events stay below, from at most SELECTION_SAMPLE of
 * them spread evenly. There must be one. */
#define SELECTION_SAMPLE 1024
double selection_quantile(const struct selection *selection, double share,
                          double (*value)(const struct ost_event *event));

/* Moves the shape to the middle of these events, of which there must be one. */
void shape_fit(struct shape *shape, const struct selection *selection);

/* How often each size of burst occurs, in all and in an application's runs. */
struct shape_counts;

/* Counts the bursts that are not taken. */
struct shape_counts *shape_counts_create(const struct events *events);
void shape_counts_destroy(struct shape_counts *counts);

/* The shapes that recur in most of the runs and are rarest elsewhere, best first; returns how many.
 * `in_runs` is one to work in, made from NULL. */
size_t shape_counts_seeds(const struct shape_counts *all, struct shape_counts *in_runs,
                          const struct run *runs, size_t run_count,
                          struct shape seeds[SHAPE_MAX_SEEDS]);
