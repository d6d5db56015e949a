/* The expected slowdown of a striped burst. The bursts that it meets on one OST are many and
 * unrelated, so their number is Poisson; it ends with the OST on which that number is highest. */
#include "policy/rules/contention.h"

#include <math.h>

/* Streams that ask for more than an OST has get less than it has, as it seeks between them. */
#define OVERSUBSCRIPTION_COST 1.25
/* From this many bursts at once on, the sum is replaced by the normal approximation. */
#define MANY_BURSTS 16
#define NEGLIGIBLE 1e-9

struct contention crowd_of(const struct flow *flow, double reach, double nodes)
{
    double mean = flow->rate * flow->duty * reach;

    if (flow->duty >= 1)
        return (struct contention){.steady = mean};
    return (struct contention){0, mean, mean * flow->rate, mean * reach, mean * nodes};
}

void crowd_add(struct contention *crowd, const struct contention *more, double weight)
{
    crowd->steady += weight * more->steady;
    crowd->bursty += weight * more->bursty;
    crowd->rate += weight * more->rate;
    crowd->reach += weight * more->reach;
    crowd->nodes += weight * more->nodes;
}

double crowd_nodes(const struct contention *crowd, double otherwise)
{
    return crowd->bursty > NEGLIGIBLE ? fmax(0, crowd->nodes / crowd->bursty) : otherwise;
}

static double slowdown_with(double others, const struct flow *flow, double slowness)
{
    double demand = (flow->rate + others) * slowness;
    double alone = fmax(1, flow->rate * slowness);

    if (demand <= 1 || others <= 0)
        return 1;
    /* The loss comes in with the others' share, so a trickle beside a full stream costs little. */
    return demand / alone * (1 + (OVERSUBSCRIPTION_COST - 1) * fmin(1, 4 * others * slowness));
}

double crowd_slowdown(const struct contention *crowd, const struct flow *flow, double slowness)
{
    if (crowd->bursty <= NEGLIGIBLE || crowd->rate <= 0 || crowd->reach <= 0)
        return slowdown_with(crowd->steady, flow, slowness);

    double size = crowd->rate / crowd->bursty, expected = crowd->bursty / size;
    /* OSTs that the same bursts cover share their luck, and count as one draw. */
    double draws = fmax(1, fmin(flow->osts, crowd->bursty / crowd->reach));
    double chance = exp(-expected), on_one = 0, on_all = 0, sum = 0;

    if (expected >= MANY_BURSTS)
        return slowdown_with(crowd->steady + size * (expected + sqrt(2 * expected * log(draws))),
                             flow, slowness);
    for (int met = 0; on_all < 0.9999 && met < 4 * MANY_BURSTS; met++) {
        double before = on_all;

        on_one += chance;
        on_all = pow(on_one, draws);
        sum += (on_all - before) * slowdown_with(crowd->steady + met * size, flow, slowness);
        chance *= expected / (met + 1);
    }
    return fmax(1, sum / on_all);
}
