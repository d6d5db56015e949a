/* One OST's recent load: for each window, the time spent in each band of throughput
 * (Liu 2016, 5.4.1). Times may be on any one clock that never steps. */
#pragma once

#include <stdint.h>

#include "loadtable/view.h"

/* The recent span is kept in steps. A rate is sustained if it lasts for most of them. */
#define HISTOGRAM_RECENT_STEPS 9
#define HISTOGRAM_SUSTAINED_STEPS 7
#define HISTOGRAM_STEPS (HISTOGRAM_RECENT_STEPS + 1)

struct histogram_step {
    int64_t number; /* it starts at that many steps */
    double bytes;
    double known_s;
};

struct histogram_window {
    int64_t number; /* it starts at number * window_s */
    double bytes;
    double band_s[SETTINGS_MAX_BANDS];
};

struct histogram {
    struct load_settings shape; /* with this OST's own capacity */
    double newest_s;            /* the end of the newest interval; NAN before the first */
    double read_bytes_per_s;    /* in that interval */
    double write_bytes_per_s;
    struct histogram_step steps[HISTOGRAM_STEPS]; /* a ring */
    /* A ring with one window more than shape.windows: the span slides, so it cuts through one. */
    struct histogram_window windows[];
};

/* The span of load_ost's recent and sustained rates: 45 s, or one window if that is shorter. */
double histogram_recent_s(const struct load_settings *shape);

/* Release with free(). */
struct histogram *histogram_create(const struct load_settings *shape, double capacity_bytes_per_s);

/* Adds an interval, whose bytes are taken to be spread evenly. Time that no interval covers is
 * unknown, and counts for no band. */
void histogram_add(struct histogram *histogram, double start_s, double end_s, double read_bytes,
                   double write_bytes);

/* Changes the capacity. The time in each band moves to the one that holds its middle. */
void histogram_rescale(struct histogram *histogram, double capacity_bytes_per_s);

/* Fills the rates, shares and age of `ost`, for the span that ends at `now_s`. */
void histogram_summarize(const struct histogram *histogram, double now_s, struct load_ost *ost);
