/* Noise alone makes the averages cross every week or two, so a crossover begins a regime only if
 * the levels on its two sides clearly differ. */
#include "analysis/storage/regime.h"

#include <math.h>

#define MIN_SHIFT 0.15 /* of the higher level */
#define MIN_T 4        /* Welch's statistic */
#define MIN_DAYS 5     /* with observations, on each side */
#define DAY_S 86400

struct daily_mean {
    double mean, squares, days;
};

/* Over daily means, because the observations of one day are not independent. */
static struct daily_mean level_of(struct stretch all, double from_s, double to_s)
{
    struct daily_mean level = {0};

    for (size_t i = 0; i < all.count && all.items[i].time_s < to_s;) {
        struct stretch day = {&all.items[i], 0};

        if (all.items[i].time_s < from_s) {
            i++;
            continue;
        }
        for (; i < all.count && all.items[i].time_s < fmin(to_s, day.items->time_s + 0.9 * DAY_S);
             i++)
            day.count++;

        double mean = stretch_mean(day), step = mean - level.mean;
        level.mean += step / ++level.days;
        level.squares += step * (mean - level.mean);
    }
    return level;
}

/* How clearly the level changes at `at_s`, looking back no further than `since_s`; or 0. */
static double change_statistic(struct stretch all, double since_s, double at_s)
{
    struct daily_mean a = level_of(all, fmax(since_s, at_s - TREND_LONG_S), at_s);
    struct daily_mean b = level_of(all, at_s, at_s + TREND_LONG_S);
    double shift = fabs(a.mean - b.mean);

    if (fmin(a.days, b.days) < MIN_DAYS || all.items[all.count - 1].time_s - at_s < REGIME_MIN_S ||
        shift < MIN_SHIFT * fmax(fabs(a.mean), fabs(b.mean)))
        return 0;

    double t =
        shift / sqrt(1e-12 + a.squares / a.days / (a.days - 1) + b.squares / b.days / (b.days - 1));
    return t >= MIN_T ? t : 0;
}

/* Takes the clearest change, and looks again in what follows it. */
static double last_change_s(const struct trend *trend)
{
    double since_s = 0, most;

    do {
        double best_s = since_s;

        most = 0;
        for (size_t k = 0; k < trend->crossover_count; k++) {
            double at_s = trend->all.items[trend->crossovers[k]].time_s;
            double t = at_s > since_s ? change_statistic(trend->all, since_s, at_s) : 0;

            if (t > most) {
                most = t;
                best_s = at_s;
            }
        }
        since_s = best_s;
    } while (most > 0);
    return since_s;
}

int regime_of_group(struct stretch group, double *start_s, struct error *err)
{
    struct trend trend;
    int status = trend_make(&trend, group, TREND_SHORT_S, TREND_LONG_S, err);

    *start_s = last_change_s(&trend);
    trend_release(&trend);
    return status;
}

int regime_find(const struct observations *set, double *start_s, struct error *err)
{
    int status = 0;

    *start_s = 0;
    for (size_t first = 0; status == 0 && first < set->count;) {
        struct stretch group = {set->items + first, observations_in_group(set, first)};
        double group_s;

        status = regime_of_group(group, &group_s, err);
        *start_s = fmax(*start_s, group_s);
        first += group.count;
    }
    return status;
}

int regime_of_runs(const struct slowdowns *runs, double *start_s, struct error *err)
{
    struct observations set = {0};
    int status = observations_of_runs(&set, runs, err) < 0 ? -1 : regime_find(&set, start_s, err);

    observations_release(&set);
    return status;
}

int regime_of_probes(struct kb *kb, double *start_s, struct error *err)
{
    struct observations set = {0};
    int status = observations_of_probes(&set, kb, TREND_SHORT_S, err);

    if (status == 0) {
        observations_to_fractions(&set);
        for (size_t i = 0; i < set.count; i++)
            *set.items[i].group = '\0';
        observations_sort(&set);
        status = regime_find(&set, start_s, err);
    }
    observations_release(&set);
    return status;
}
