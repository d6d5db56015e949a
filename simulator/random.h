/* Seeded random numbers. Each part of a generator draws from a stream of its own, so that changing
 * one part leaves the others as they were. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

/* NULL when memory runs out. */
gsl_rng *random_stream(uint64_t seed, unsigned stream);

double random_log_uniform(gsl_rng *rng, double least, double most);

/* Both ends included. */
int random_int(gsl_rng *rng, int least, int most);
