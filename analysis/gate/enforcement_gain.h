/* How much faster heavy jobs' I/O has been since the gate began to enforce. */
#pragma once

#include "analysis/gate/slowdown.h"

#define ENFORCEMENT_MIN_DAYS 3 /* with timed runs, both before and since */

struct enforcement_gain {
    size_t days_before, days_since;
    /* These are NAN with too few days. */
    double slowdown_before, slowdown_since;
    double saved_node_hours;
    double margin_node_hours; /* either way, at 95% confidence */
};

/* Runs of one day meet the same load, so a day's mean is one observation. */
struct enforcement_gain enforcement_gain_of(const struct slowdowns *slowdowns, double enforced_s);
