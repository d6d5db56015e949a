/* An axis: its range, its round ticks and their text. */
#pragma once

#include "analysis/report/plot.h"
#include "common/units.h"

struct plot_scale {
    enum plot_unit unit;
    double low, high; /* low < high */
    double first_tick, step;
    int ticks;
    double divisor;     /* from values to the unit shown */
    const char *symbol; /* of that unit; "" for none */
};

/* With about `ticks` ticks at most. */
struct plot_scale plot_scale_make(enum plot_unit unit, double low, double high, int ticks);
struct plot_scale plot_scale_x(const struct plot *plot, int ticks);
struct plot_scale plot_scale_y(const struct plot *plot, int ticks); /* ends on ticks */

/* 0 at `low` and 1 at `high`. */
double plot_scale_share(const struct plot_scale *scale, double value);
double plot_scale_tick(const struct plot_scale *scale, int tick);
struct units_text plot_scale_text(const struct plot_scale *scale, double value);

double plot_series_x(const struct plot_series *series, size_t i);
