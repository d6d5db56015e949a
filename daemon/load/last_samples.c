/* Checks live intervals by the knowledge base's rules, so that the load table and the history agree
 * on resets and gaps. Only the samples after an interval are missing here. */
#include "daemon/load/last_samples.h"

#include <string.h>

bool last_samples_is_new(const struct last_samples *last, const struct counter_sample *sample)
{
    return last->count == 0 || sample->time_ms > last->items[last->count - 1].time_ms;
}

bool last_samples_extend(struct last_samples *last, const struct counter_sample *sample,
                         double max_gap_s, struct traffic_interval *interval)
{
    if (last->count == KB_RULE_SAMPLES)
        memmove(last->items, last->items + 1, --last->count * sizeof *last->items);
    last->items[last->count] = *sample;
    last->items[last->count++].target = NULL; /* it does not last */
    if (!kb_last_interval(last->items, last->count, max_gap_s, interval))
        return false;
    interval->target = sample->target;
    return true;
}
