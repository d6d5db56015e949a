/* Judges live intervals with the knowledge base's own walker, so that the load table and the
 * history agree on resets and gaps. Only the samples after an interval are missing here. */
#include "daemon/trail.h"

#include <string.h>

#include "knowledgebase/db.h"
#include "knowledgebase/series.h"

bool trail_is_new(const struct trail *trail, const struct counter_sample *sample)
{
    return trail->count == 0 || sample->time_ms > trail->items[trail->count - 1].time_ms;
}

static bool last_interval(struct trail *trail, double max_gap_s, struct traffic_interval *interval)
{
    static const struct stored_target nameless;
    struct kb rules = {.max_gap_ms = (int64_t)(max_gap_s * 1000)};
    struct series series = {
        .kb = &rules,
        .target = &nameless,
        .to_ms = INT64_MAX,
        .last_hour = -1, /* nothing to load */
        .samples = {.items = trail->items, .count = trail->count},
        .at = trail->count - 2,
    };

    return series_next(&series, interval, NULL) == 1;
}

bool trail_extend(struct trail *trail, const struct counter_sample *sample, double max_gap_s,
                  struct traffic_interval *interval)
{
    if (trail->count == TRAIL_LENGTH)
        memmove(trail->items, trail->items + 1, --trail->count * sizeof *trail->items);
    trail->items[trail->count++] = (struct sample){
        .time_ms = sample->time_ms,
        .read_bytes = sample->read_bytes,
        .write_bytes = sample->write_bytes,
        .cleared_ms = sample->cleared_ms,
    };
    if (trail->count < 2 || !last_interval(trail, max_gap_s, interval))
        return false;
    interval->target = sample->target;
    return true;
}
