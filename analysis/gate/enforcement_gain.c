/* Welch's interval for the difference between the days before and the days since. */
#include "analysis/gate/enforcement_gain.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define DAY_S 86400
#define MAX_DAYS 366 /* on each side */

struct daily_means {
    double values[MAX_DAYS];
    size_t count;
    double mean, variance; /* the second is that of the mean */
};

/* `side` is 1 for the days since, and -1 for those before. */
static struct daily_means daily_means_of(const struct slowdowns *slowdowns, double enforced_s,
                                         int side)
{
    struct daily_means days = {0};
    double sums[MAX_DAYS] = {0}, runs[MAX_DAYS] = {0};

    for (const struct measured_run *run = slowdowns->runs; run < slowdowns->runs + slowdowns->count;
         run++) {
        double day = side * (run->start_s - enforced_s) / DAY_S;

        if (run->bursts > 0 && day >= 0 && day < MAX_DAYS) {
            sums[(int)day] += run->slowdown;
            runs[(int)day]++;
        }
    }
    for (int day = 0; day < MAX_DAYS; day++)
        if (runs[day] > 0)
            days.values[days.count++] = sums[day] / runs[day];
    if (days.count >= ENFORCEMENT_MIN_DAYS) {
        days.mean = gsl_stats_mean(days.values, 1, days.count);
        days.variance = gsl_stats_variance(days.values, 1, days.count) / (double)days.count;
    }
    return days;
}

/* What the timed runs since would have spent in I/O with no contention at all. */
static double ideal_node_hours(const struct slowdowns *slowdowns, double enforced_s)
{
    double sum = 0;

    for (const struct measured_run *run = slowdowns->runs; run < slowdowns->runs + slowdowns->count;
         run++)
        if (run->bursts > 0 && run->start_s >= enforced_s)
            sum += fmax(1, run->pattern->key.nodes) * run->io_s / run->slowdown / 3600;
    return sum;
}

struct enforcement_gain enforcement_gain_of(const struct slowdowns *slowdowns, double enforced_s)
{
    const struct daily_means before = daily_means_of(slowdowns, enforced_s, -1),
                             since = daily_means_of(slowdowns, enforced_s, 1);
    struct enforcement_gain gain = {before.count, since.count, NAN, NAN, NAN, NAN};

    if (before.count < ENFORCEMENT_MIN_DAYS || since.count < ENFORCEMENT_MIN_DAYS)
        return gain;

    double variance = before.variance + since.variance,
           node_hours = ideal_node_hours(slowdowns, enforced_s);
    double freedom = pow(variance, 2) / (pow(before.variance, 2) / (double)(before.count - 1) +
                                         pow(since.variance, 2) / (double)(since.count - 1));

    gain.slowdown_before = before.mean;
    gain.slowdown_since = since.mean;
    gain.saved_node_hours = (before.mean - since.mean) * node_hours;
    gain.margin_node_hours =
        freedom > 0 ? gsl_cdf_tdist_Pinv(0.975, freedom) * sqrt(variance) * node_hours : 0;
    return gain;
}
