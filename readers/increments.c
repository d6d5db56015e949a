/* Bytes for each interval, where cumulative counters are expected. */
#include "readers/increments.h"

#include "common/units.h"

/* Bytes for each interval fall in half of their changes or more, and counters only at a reset. */
#define FALLS_IN 3
#define WARNING_FALLS 3
#define REFUSAL_FALLS 10

struct target_bytes {
    struct counter_sample last; /* as it was read */
    struct counter_sample sum;  /* cleared_ms is 0 until the second sample */
};

struct increments increments_start(void)
{
    return (struct increments){
        .targets = {"targets", NAMES_TARGETS_MAX, .item_size = sizeof(struct target_bytes)}};
}

static void count_fall(struct increments *increments, const struct counter_sample *a,
                       const struct counter_sample *b)
{
    const struct counter_sample *early = a->time_ms < b->time_ms ? a : b;
    const struct counter_sample *late = early == a ? b : a;

    if (a->time_ms == b->time_ms || a->cleared_ms != b->cleared_ms)
        return;
    increments->changes += a->read_bytes != b->read_bytes || a->write_bytes != b->write_bytes;
    increments->falls +=
        late->read_bytes < early->read_bytes || late->write_bytes < early->write_bytes;
}

static void add_interval(struct counter_sample *sum, const struct counter_sample *sample,
                         double factor)
{
    for (int i = 0; i < 2; i++) {
        double bytes = (double)sample->values[i] * factor;

        sum->values[i] += factor == 1 || bytes >= 0x1p64 ? sample->values[i] : (uint64_t)bytes;
    }
    sum->time_ms = sample->time_ms;
}

/* The first interval is taken to be as long as the second. Its start is put a millisecond late, so
 * as not to meet the last sample of the file before. */
static int sum_up(struct target_bytes *target, enum reader_bytes meaning,
                  const struct counter_sample *sample, struct counter_sample *counters)
{
    int64_t step_ms = sample->time_ms - target->last.time_ms;
    double factor = meaning == READER_BYTES_PER_SECOND ? (double)step_ms / 1000 : 1;
    struct counter_sample *sum = &target->sum;
    int count = 0;

    sum->target = sample->target;
    if (!sum->cleared_ms) {
        sum->time_ms = sum->cleared_ms = target->last.time_ms - step_ms + 1;
        if (sum->time_ms >= TIMESTAMP_MIN_MS && step_ms > 1)
            counters[count++] = *sum;
        add_interval(sum, &target->last, factor);
        counters[count++] = *sum;
    }
    add_interval(sum, sample, factor);
    counters[count++] = *sum;
    return count;
}

int increments_add(struct increments *increments, enum reader_bytes meaning,
                   const struct counter_sample *sample, struct counter_sample counters[3],
                   struct error *err)
{
    struct target_bytes *target = names_find(&increments->targets, sample->target, err);
    int count = 0;

    if (!target)
        return -1;
    if (meaning == READER_BYTES_CUMULATIVE) {
        counters[count++] = *sample;
        if (target->last.time_ms)
            count_fall(increments, &target->last, sample);
    } else if (sample->time_ms <= target->last.time_ms) {
        return error_set(err, "%s at %s follows a row that is no earlier: sort the rows by time",
                         sample->target, units_time((double)sample->time_ms / 1000).text);
    } else if (target->last.time_ms) {
        count = sum_up(target, meaning, sample, counters);
    }
    target->last = *sample;
    return count;
}

int increments_check(const struct increments *increments, struct error *err)
{
    if (increments->falls < WARNING_FALLS || increments->falls * FALLS_IN <= increments->changes)
        return 0;
    error_format(err,
                 "the counters fall in %zu of their %zu changes, so they seem not to be "
                 "cumulative: import bytes for each interval with --per-interval, and rates with "
                 "--per-second",
                 increments->falls, increments->changes);
    return increments->falls < REFUSAL_FALLS ? 1 : -1;
}

void increments_release(struct increments *increments)
{
    names_release(&increments->targets);
}
