/* From a mined pattern to demand, and from I/O slowdown to run time. */
#include "policy/ost_demand.h"

#include <math.h>

/* Bursts too short for the samples are taken to ask for at least this much of an OST. */
#define HIDDEN_PEAK_RATE 0.5
/* Those of which only a mean is known, for this much: two of them at once oversubscribe it. */
#define ASSUMED_PEAK_RATE 0.65
/* They are taken to fill at least this share of the time, on fewer OSTs if need be. */
#define ASSUMED_LEAST_DUTY 0.1
#define ASSUMED_RUN_S 3600.0
/* No time, size or ratio is this large, and sums of those below it stay finite. */
#define TOO_LARGE 1e20

static double positive(double value)
{
    return value > 0 && value < TOO_LARGE ? value : 0;
}

static double footprint_of(const struct pattern *pattern, double ost_bytes_per_s)
{
    double ost_mean_bytes_per_s = ASSUMED_LEAST_DUTY * ASSUMED_PEAK_RATE * ost_bytes_per_s;

    if (!pattern->peak_is_lower_bound || !basis_is_forecast(pattern->basis))
        return pattern->footprint;
    return fmin(pattern->footprint, ceil(pattern_mean_bytes_per_s(pattern) / ost_mean_bytes_per_s));
}

struct ost_demand ost_demand_of(const struct pattern *pattern, size_t pool_osts,
                                double ost_bytes_per_s)
{
    struct ost_demand demand = {
        .osts = fmax(1, fmin(footprint_of(pattern, ost_bytes_per_s), (double)pool_osts))};
    double capacity = demand.osts * ost_bytes_per_s;
    double mean = fmin(1, positive(pattern_mean_bytes_per_s(pattern) / capacity));

    demand.rate = fmin(1, fmax(mean, positive(pattern->burst_bytes_per_s / capacity)));
    if (pattern->peak_is_lower_bound)
        demand.rate = fmax(demand.rate, basis_is_forecast(pattern->basis) ? ASSUMED_PEAK_RATE
                                                                          : HIDDEN_PEAK_RATE);
    demand.duty = positive(mean / demand.rate);
    if (!pattern->steady && demand.duty > 0) {
        demand.period_s = positive(pattern->period_s);
        /* Where the peak is in doubt, the burst may be as long as it looked. */
        demand.burst_s = demand.period_s * fmax(demand.duty, pattern_io_share(pattern));
        demand.lead_s = positive(pattern->first_burst_s) > 0
                            ? pattern->first_burst_s + demand.burst_s / 2
                            : demand.period_s - demand.burst_s / 2;
    }
    demand.startup_s = positive(pattern->startup_read_s);
    demand.startup_rate =
        fmin(1, positive(pattern->startup_read_bytes / demand.startup_s / capacity));
    return demand;
}

void ost_demand_assume_period(struct ost_demand *demand, double period_s)
{
    if (!(demand->duty > 0 && demand->duty < 1))
        return;
    demand->period_s = period_s;
    demand->burst_s = period_s * demand->duty;
    demand->lead_s = period_s - demand->burst_s / 2;
}

/* Runs of one application differ, and the limit tells how: users ask for about twice what they
 * need. But many ask for the most that they may, so it counts only within a factor of two. */
double expected_run_s(const struct pattern *pattern, double limit_s)
{
    double typical_s = positive(pattern->runtime_s);

    if (!(limit_s > 0))
        return typical_s > 0 ? typical_s : ASSUMED_RUN_S;
    if (typical_s == 0)
        return limit_s / 2;
    return fmin(limit_s, fmax(typical_s / 2, fmin(limit_s / 2, 2 * typical_s)));
}

/* Xie et al. 2012, section II, in shares of the burst W and with its drain time W / S given.
 * Case 1 stalls for (W - M) / S a round and case 2 for (W - SC) / S: the larger holds. */
static double round_stall(double drain, double buffered, double compute)
{
    return fmax(0, fmax(drain * (1 - buffered), drain - compute));
}

double ost_demand_stall_share(const struct ost_demand *demand, const struct pattern *pattern,
                              double buffer_bytes, double slowdown)
{
    /* No buffer hides a read, or I/O that never pauses. */
    double written = demand->period_s > 0 ? 1 - fmin(1, positive(pattern->read_share)) : 0;
    double buffered = fmin(written, positive(buffer_bytes / pattern->burst_bytes));
    double compute = 1 - demand->duty * (1 - buffered);

    return round_stall(demand->duty * slowdown, buffered, compute) -
           round_stall(demand->duty, buffered, compute);
}
