/* Seeded random numbers. */
#include "simulator/random.h"

#include <math.h>

gsl_rng *random_stream(uint64_t seed, unsigned stream)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

    /* The golden ratio's stride keeps the streams of nearby seeds apart. */
    if (rng)
        gsl_rng_set(rng, (uint32_t)(seed + stream * UINT64_C(0x9e3779b9)));
    return rng;
}

double random_log_uniform(gsl_rng *rng, double least, double most)
{
    return least * pow(most / least, gsl_rng_uniform(rng));
}

int random_int(gsl_rng *rng, int least, int most)
{
    return least + (int)gsl_rng_uniform_int(rng, most - least + 1);
}
