/* Judges live intervals by the knowledge base's rules, so that the load table and the history agree
 * on resets and gaps. Only the samples after an interval are missing here. */
#include "daemon/load/last_samples.h"

#include <string.h>

bool last_samples_is_new(const struct last_samples *trail, const struct counter_sample *sample)
{
    return trail->count == 0 || sample->time_ms > trail->items[trail->count - 1].time_ms;
}

bool last_samples_extend(struct last_samples *trail, const struct counter_sample *sample,
                         double max_gap_s, struct traffic_interval *interval)
{
    if (trail->count == KB_RULE_SAMPLES)
        memmove(trail->items, trail->items + 1, --trail->count * sizeof *trail->items);
    trail->items[trail->count] = *sample;
    trail->items[trail->count++].target = NULL; /* it does not last */
    if (!kb_last_interval(trail->items, trail->count, max_gap_s, interval))
        return false;
    interval->target = sample->target;
    return true;
}
