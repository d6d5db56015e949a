/* Figures and names for sentences. A figure that is too small to show does not pass for zero. */
#pragma once

#include "common/units.h"

/* Whether the figure would be shown as 0. */
bool phrase_share_vanishes(double share);
bool phrase_amount_vanishes(double amount);

/* "12%", "under 0.01%" or "0%". */
struct units_text phrase_share(double share);

/* "1,200", "under 0.1" or "0", for an amount that is not negative. */
struct units_text phrase_amount(double amount);

/* The same with its unit: "1 node-hour", "under 0.1 node-hours". */
struct units_text phrase_node_hours(double node_hours);

/* A user's or job's name, cut between characters if it is long. It then ends in +, as in tables. */
struct units_text phrase_name(const char *name);
