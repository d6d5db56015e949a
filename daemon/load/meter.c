/* Exponentially fading sums. */
#include "daemon/load/meter.h"

#include <math.h>

#define MAX_AHEAD_S 300 /* one such reading would make all that follow look late */

void meter_add(struct meter *meter, struct meter_reading reading, double memory_s, double max_gap_s,
               struct clock_pair now)
{
    struct meter_reading last = meter->last;
    double length_s = (double)(reading.time_ms - last.time_ms) / 1000;
    double age_s = now.epoch_s - (double)reading.time_ms / 1000, kept;
    bool stepped_back = (double)last.time_ms / 1000 > now.epoch_s + MAX_AHEAD_S;

    if (age_s < -MAX_AHEAD_S || (length_s <= 0 && !stepped_back))
        return;
    meter->last = reading;
    kept = stepped_back ? 0 : exp(-length_s / memory_s);
    meter->seconds *= kept;
    meter->count *= kept;
    meter->amount *= kept;
    if (stepped_back || length_s > max_gap_s || reading.count < last.count ||
        reading.amount < last.amount)
        return;
    meter->seconds += length_s;
    meter->count += (double)(reading.count - last.count);
    meter->amount += (double)(reading.amount - last.amount);
    meter->newest_s = now.steady_s - fmax(0, age_s);
}

bool meter_is_fresh(const struct meter *meter, double steady_s, double stale_after_s)
{
    return meter->seconds > 0 && steady_s - meter->newest_s <= stale_after_s;
}
