/* Exponentially decaying sums. */
#include "daemon/load/moving_rate.h"

#include <math.h>

#define MAX_AHEAD_S 300 /* one such reading would make all that follow look late */

void moving_rate_add(struct moving_rate *rate, struct rate_reading reading, double decay_s,
                     double max_gap_s, struct clock_pair now)
{
    struct rate_reading last = rate->last;
    double length_s = (double)(reading.time_ms - last.time_ms) / 1000;
    double age_s = now.epoch_s - (double)reading.time_ms / 1000, kept;
    bool stepped_back = (double)last.time_ms / 1000 > now.epoch_s + MAX_AHEAD_S;

    if (age_s < -MAX_AHEAD_S || (length_s <= 0 && !stepped_back))
        return;
    rate->last = reading;
    kept = stepped_back ? 0 : exp(-length_s / decay_s);
    rate->seconds *= kept;
    rate->count *= kept;
    rate->amount *= kept;
    if (stepped_back || length_s > max_gap_s || reading.count < last.count ||
        reading.amount < last.amount)
        return;
    rate->seconds += length_s;
    rate->count += (double)(reading.count - last.count);
    rate->amount += (double)(reading.amount - last.amount);
    rate->newest_s = now.steady_s - fmax(0, age_s);
}

bool moving_rate_is_fresh(const struct moving_rate *rate, double steady_s, double stale_after_s)
{
    return rate->seconds > 0 && steady_s - rate->newest_s <= stale_after_s;
}
