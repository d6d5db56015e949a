/* Medians. Each reorders its values, and is NAN when there are none. */
#pragma once

#include <stddef.h>

double median_of(double *values, size_t count);

/* The value at which half of the sum is reached, counting from the largest: the level of those
 * that matter, however many small ones there are. Values must not be negative. */
double median_by_mass(double *values, size_t count);
