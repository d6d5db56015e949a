/* From a mined pattern to demand, and from I/O slowdown to run time. */
#include "policy/flow.h"

#include <math.h>

/* Bursts too short for the samples are taken to ask for at least this much of an OST. */
#define HIDDEN_PEAK_RATE 0.5
#define ASSUMED_RUN_S 3600.0
/* No time, size or ratio is this large, and sums of those below it stay finite. */
#define SENSELESS 1e20

static double positive(double value)
{
    return value > 0 && value < SENSELESS ? value : 0;
}

struct flow flow_of(const struct pattern *pattern, size_t pool_osts, double ost_bytes_per_s)
{
    struct flow flow = {.osts = fmax(1, fmin(pattern->footprint, (double)pool_osts))};
    double capacity = flow.osts * ost_bytes_per_s;
    double mean = fmin(1, positive(pattern_mean_bytes_per_s(pattern) / capacity));

    flow.rate = fmin(1, fmax(mean, positive(pattern->burst_bytes_per_s / capacity)));
    if (pattern->peak_is_lower_bound)
        flow.rate = fmax(flow.rate, HIDDEN_PEAK_RATE);
    flow.duty = positive(mean / flow.rate);
    if (!pattern->steady && flow.duty > 0) {
        flow.period_s = positive(pattern->period_s);
        /* Where the peak is in doubt, the burst may be as long as it looked. */
        flow.burst_s = flow.period_s * fmax(flow.duty, pattern_io_share(pattern));
        flow.lead_s = positive(pattern->first_burst_s) > 0
                          ? pattern->first_burst_s + flow.burst_s / 2
                          : flow.period_s - flow.burst_s / 2;
    }
    flow.startup_s = positive(pattern->startup_read_s);
    flow.startup_rate = fmin(1, positive(pattern->startup_read_bytes / flow.startup_s / capacity));
    return flow;
}

/* Runs of one application differ, and the limit tells how: users ask for about twice what they
 * need. But many ask for the most that they may, so it counts only within a factor of two. */
double flow_run_s(const struct pattern *pattern, double limit_s)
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

double flow_stall_share(const struct flow *flow, const struct pattern *pattern, double buffer_bytes,
                        double slowdown)
{
    /* No buffer hides a read, or a flow that never pauses. */
    double written = flow->period_s > 0 ? 1 - fmin(1, positive(pattern->read_share)) : 0;
    double buffered = fmin(written, positive(buffer_bytes / pattern->burst_bytes));
    double compute = 1 - flow->duty * (1 - buffered);

    return round_stall(flow->duty * slowdown, buffered, compute) -
           round_stall(flow->duty, buffered, compute);
}
