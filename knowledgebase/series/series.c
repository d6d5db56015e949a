/* Decides which intervals are known. The verdict depends only on the samples around an interval,
 * never on the range that was asked for or on how the samples are split into blocks. */
#include "knowledgebase/series/series.h"

#include <string.h>

/* A pause is a gap when it is this many usual steps long, the usual step being taken from
 * NEIGHBOURS intervals on each side. */
#define GAP_STEPS 4
#define NEIGHBOURS 4
#define SHORTEST_GAP_MS 10000
/* A source that works out its start time from two clocks reports it a little differently. */
#define CLEARED_JITTER_MS 1000
#define IMPOSSIBLE_BYTES_PER_S 1e11 /* for one OST */

static int64_t length_at(const struct series *series, size_t i)
{
    return series->samples.items[i + 1].time_ms - series->samples.items[i].time_ms;
}

/* The upper median of the intervals on one side of `at`, as far as the first overlong one; 0 for
 * none. `direction` is 1 or -1. */
static int64_t side_step(const struct series *series, int direction, size_t *seen)
{
    int64_t sorted[NEIGHBOURS] = {0};
    size_t count = 0;

    for (size_t i = series->at + (size_t)direction;
         count < NEIGHBOURS && i < series->samples.count - 1; i += (size_t)direction) {
        int64_t length = length_at(series, i);
        size_t place = count;

        if (length > series->max_gap_ms)
            break;
        for (; place > 0 && sorted[place - 1] > length; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = length;
        count++;
    }
    *seen += count;
    return sorted[count / 2];
}

/* Either side may show it to be usual, so a site that changes its step loses nothing. */
static bool is_gap(const struct series *series)
{
    int64_t length = length_at(series, series->at);
    size_t seen = 0;

    if (length > series->max_gap_ms)
        return true;
    return length > SHORTEST_GAP_MS && length > GAP_STEPS * side_step(series, -1, &seen) &&
           length > GAP_STEPS * side_step(series, 1, &seen) && seen >= 2;
}

static bool later_by_more_than_jitter(int64_t a_ms, int64_t b_ms)
{
    return a_ms > b_ms && (uint64_t)a_ms - (uint64_t)b_ms > CLEARED_JITTER_MS;
}

static bool is_reset(const struct sample *from, const struct sample *to)
{
    if (to->read_bytes < from->read_bytes || to->write_bytes < from->write_bytes)
        return true;
    if (to->cleared_ms == from->cleared_ms || to->cleared_ms == 0)
        return false;
    if (from->cleared_ms == 0)
        return later_by_more_than_jitter(to->cleared_ms, from->time_ms);
    return later_by_more_than_jitter(to->cleared_ms, from->cleared_ms) ||
           later_by_more_than_jitter(from->cleared_ms, to->cleared_ms);
}

static bool is_zero(const struct sample *sample)
{
    return sample->read_bytes == 0 && sample->write_bytes == 0;
}

/* A collector that writes zeros for a failed reading makes the counters' return look like a
 * lifetime of traffic in one step. */
static bool ends_false_zero(const struct series *series)
{
    const struct sample *items = series->samples.items;
    size_t at = series->at;

    if (!is_zero(&items[at]) || samples_rate(&items[at], &items[at + 1]) <= IMPOSSIBLE_BYTES_PER_S)
        return false;
    for (size_t i = at; i-- > 0 && at - i <= NEIGHBOURS;) {
        if (length_at(series, i) > series->max_gap_ms)
            break;
        if (!is_zero(&items[i]))
            return true;
    }
    return false;
}

static bool is_known(const struct series *series)
{
    const struct sample *from = &series->samples.items[series->at];

    return !is_reset(from, from + 1) && !is_gap(series) && !ends_false_zero(series);
}

static struct traffic_interval interval_at(const struct series *series)
{
    const struct sample *from = &series->samples.items[series->at];

    return (struct traffic_interval){
        .target = series->target->name.name,
        .start_ms = from->time_ms,
        .end_ms = from[1].time_ms,
        .read_bytes = from[1].read_bytes - from->read_bytes,
        .write_bytes = from[1].write_bytes - from->write_bytes,
    };
}

int64_t series_reach_ms(const struct kb *kb)
{
    return (NEIGHBOURS + 1) * kb->max_gap_ms;
}

/* Loads the hour of `from_ms`, and earlier ones until the first interval has its neighbours. */
static int load_start(struct series *series, int64_t from_ms, struct error *err)
{
    struct samples *samples = &series->samples;
    int64_t earliest_ms = from_ms - series_reach_ms(series->kb);
    int64_t hour = from_ms / HOUR_MS;
    size_t before = 0;

    if (earliest_ms < series->target->first_ms)
        earliest_ms = series->target->first_ms;
    series->next_hour = hour + 1;
    for (; before <= NEIGHBOURS && hour >= earliest_ms / HOUR_MS; hour--) {
        size_t later = samples->count;

        if (store_load(series->kb, store_hour(hour, series->target->id), samples, err) < 0 ||
            samples_reserve(samples, later, err) < 0)
            return -1;
        if (later > 0) {
            memcpy(samples->items + samples->count, samples->items, later * sizeof(struct sample));
            memmove(samples->items, samples->items + later, samples->count * sizeof(struct sample));
        }
        before = samples_before(samples->items, samples->count, from_ms + 1);
    }
    series->at = before > 0 ? before - 1 : 0;
    return 0;
}

int series_open(struct series *series, struct kb *kb, const struct stored_target *target,
                int64_t from_ms, int64_t to_ms, struct error *err)
{
    *series = (struct series){
        .kb = kb, .max_gap_ms = kb->max_gap_ms, .target = target, .samples = series->samples};
    series->samples.count = 0;
    series->last_hour = -1;
    if (from_ms < target->first_ms)
        from_ms = target->first_ms;
    series->to_ms = to_ms < target->last_ms ? to_ms : target->last_ms;
    if (from_ms >= series->to_ms)
        return 0;

    int64_t latest_ms = series->to_ms + series_reach_ms(kb);

    series->last_hour = (latest_ms < target->last_ms ? latest_ms : target->last_ms) / HOUR_MS;
    return load_start(series, from_ms, err);
}

/* Drops what is behind and loads the next hour, or skips to one that has any blocks. */
static int load_more(struct series *series, struct error *err)
{
    struct samples *samples = &series->samples;
    struct kb *kb = series->kb;
    int64_t hour = series->next_hour++;

    if (series->at > NEIGHBOURS) {
        size_t behind = series->at - NEIGHBOURS;

        samples->count -= behind;
        memmove(samples->items, samples->items + behind, samples->count * sizeof(struct sample));
        series->at = NEIGHBOURS;
    }

    size_t had = samples->count;

    if (store_load(kb, store_hour(hour, series->target->id), samples, err) < 0)
        return -1;
    if (samples->count > had)
        return 0;
    series->next_hour = INT64_MAX;
    return db_integer(kb,
                      db_query(kb, err, "SELECT min(hour) FROM block WHERE hour > ?", "i", hour),
                      &series->next_hour, err);
}

int series_next(struct series *series, struct traffic_interval *interval, struct error *err)
{
    const struct samples *samples = &series->samples;

    for (;; series->at++) {
        while (series->at + 1 + NEIGHBOURS >= samples->count &&
               series->next_hour <= series->last_hour) {
            if (load_more(series, err) < 0)
                return -1;
        }
        if (series->at + 1 >= samples->count || samples->items[series->at].time_ms >= series->to_ms)
            return 0;
        if (is_known(series))
            break;
    }
    *interval = interval_at(series);
    series->at++;
    return 1;
}

/* Where a step is too long to rule a gap out, NEIGHBOURS like it just before do. */
static bool is_usual_step(const struct series *series, int64_t step_ms)
{
    if (step_ms > series->max_gap_ms || series->at >= series->samples.count)
        return false;
    for (size_t back = 1; step_ms > SHORTEST_GAP_MS && back <= NEIGHBOURS; back++)
        if (back > series->at || length_at(series, series->at - back) != step_ms)
            return false;
    return true;
}

size_t series_skip_even(struct series *series, int64_t step_ms, const struct sample **first)
{
    if (!is_usual_step(series, step_ms))
        return 0;

    const struct sample *from = *first = series->samples.items + series->at;
    const struct sample *last = series->samples.items + series->samples.count - 1;
    uint64_t possible_bytes = (uint64_t)(IMPOSSIBLE_BYTES_PER_S / 2000) * (uint64_t)step_ms;
    int64_t to_ms = series->to_ms;

    while (from < last && from->time_ms < to_ms && from[1].time_ms - from->time_ms == step_ms &&
           from[1].cleared_ms == from->cleared_ms && from[1].read_bytes >= from->read_bytes &&
           from[1].write_bytes >= from->write_bytes &&
           ((from[1].read_bytes - from->read_bytes) | (from[1].write_bytes - from->write_bytes)) <
               possible_bytes)
        from++;
    series->at += (size_t)(from - *first);
    return (size_t)(from - *first);
}

bool kb_last_interval(const struct counter_sample *samples, size_t count, double max_gap_s,
                      struct traffic_interval *interval)
{
    static const struct stored_target nameless;
    struct sample items[KB_RULE_SAMPLES];
    size_t used = count < KB_RULE_SAMPLES ? count : KB_RULE_SAMPLES;
    struct series series = {
        .target = &nameless,
        .max_gap_ms = (int64_t)(max_gap_s * 1000),
        .samples = {.items = items, .count = used},
        .at = used - 2,
    };

    for (size_t i = 0; i < used; i++) {
        const struct counter_sample *from = &samples[count - used + i];

        items[i] =
            (struct sample){from->time_ms, from->read_bytes, from->write_bytes, from->cleared_ms};
    }
    if (used < 2 || !is_known(&series))
        return false;
    *interval = interval_at(&series);
    return true;
}

void series_close(struct series *series)
{
    samples_clear(&series->samples);
}
