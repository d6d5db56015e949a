/* The expected slowdown of a striped burst. The bursts that it meets on one OST are many and
 * unrelated, so their number is Poisson; it ends with the OST on which that number is highest. */
#include "policy/rules/contention.h"

#include <math.h>

/* Streams that ask for more than an OST has get less than it has, as it seeks between them. */
#define OVERSUBSCRIPTION_COST 1.25
/* From this many bursts at once on, the sum is replaced by the normal approximation. */
#define MANY_BURSTS 16
#define NEGLIGIBLE 1e-9

struct contention contention_of(const struct ost_demand *demand, double reach, double nodes)
{
    double mean = demand->rate * demand->duty * reach;

    if (demand->duty >= 1)
        return (struct contention){.steady = mean};
    return (struct contention){0, mean, mean * demand->rate, mean * reach, mean * nodes};
}

void contention_add(struct contention *others, const struct contention *more, double weight)
{
    others->steady += weight * more->steady;
    others->bursty += weight * more->bursty;
    others->rate += weight * more->rate;
    others->reach += weight * more->reach;
    others->nodes += weight * more->nodes;
}

double contention_nodes(const struct contention *others, double otherwise)
{
    return others->bursty > NEGLIGIBLE ? fmax(0, others->nodes / others->bursty) : otherwise;
}

static double slowdown_with(double others, const struct ost_demand *demand, double slowness)
{
    double total = (demand->rate + others) * slowness;
    double alone = fmax(1, demand->rate * slowness);

    if (total <= 1 || others <= 0)
        return 1;
    /* The loss comes in with the others' share, so a small stream beside a full stream costs
     * little. */
    return total / alone * (1 + (OVERSUBSCRIPTION_COST - 1) * fmin(1, 4 * others * slowness));
}

double contention_slowdown(const struct contention *others, const struct ost_demand *demand,
                           double slowness)
{
    if (others->bursty <= NEGLIGIBLE || others->rate <= 0 || others->reach <= 0)
        return slowdown_with(others->steady, demand, slowness);

    double size = others->rate / others->bursty, expected = others->bursty / size;
    /* OSTs that the same bursts cover count as one draw. */
    double draws = fmax(1, fmin(demand->osts, others->bursty / others->reach));
    double chance = exp(-expected), on_one = 0, on_all = 0, sum = 0;

    if (expected >= MANY_BURSTS)
        return slowdown_with(others->steady + size * (expected + sqrt(2 * expected * log(draws))),
                             demand, slowness);
    for (int met = 0; on_all < 0.9999 && met < 4 * MANY_BURSTS; met++) {
        double before = on_all;

        on_one += chance;
        on_all = pow(on_one, draws);
        sum += (on_all - before) * slowdown_with(others->steady + met * size, demand, slowness);
        chance *= expected / (met + 1);
    }
    return fmax(1, sum / on_all);
}
