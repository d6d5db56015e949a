/* One callback for each kind of record. */
#include "daemon/sources/output.h"

#define YEAR_10000_MS INT64_C(253402300800000)

/* A record with a time that the knowledge base refuses would hold up all that wait behind it. */
static int record_later(const struct source_output *output, enum queue_kind kind,
                        const void *record, int64_t time_ms)
{
    if (output->recorder && (kind == QUEUE_POOL || (time_ms > 0 && time_ms < YEAR_10000_MS)))
        recorder_add(output->recorder, kind, record);
    return 0;
}

static int check_open(const struct source_output *output, struct error *err)
{
    return output->closed ? error_set(err, "the input was cut short") : 0;
}

static int take_counters(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct clock_pair now = clock_pair_now();
    struct counter_sample dated = *sample;

    if (dated.kind == COUNTER_SPACE && dated.time_ms == 0)
        dated.time_ms = (int64_t)(now.epoch_s * 1000);
    if (check_open(arg, err) < 0)
        return -1;
    tracker_sample(((struct source_output *)arg)->tracker, &dated, now);
    return record_later(arg, QUEUE_COUNTERS, &dated, dated.time_ms);
}

static int take_pool(void *arg, const struct pool_record *pool, struct error *err)
{
    if (check_open(arg, err) < 0)
        return -1;
    tracker_pool(((struct source_output *)arg)->tracker, pool);
    return record_later(arg, QUEUE_POOL, pool, 0);
}

static int take_job_counters(void *arg, const struct job_sample *sample, struct error *err)
{
    if (check_open(arg, err) < 0)
        return -1;
    tracker_job_sample(((struct source_output *)arg)->tracker, sample, clock_pair_now());
    return record_later(arg, QUEUE_JOB_COUNTERS, sample, sample->time_ms);
}

static int take_census(void *arg, const struct job_census *census, struct error *err)
{
    if (check_open(arg, err) < 0)
        return -1;
    tracker_job_census(((struct source_output *)arg)->tracker, census, clock_pair_now());
    return record_later(arg, QUEUE_CENSUS, census, census->time_ms);
}

struct record_sink source_output_sink(struct source_output *output)
{
    return (struct record_sink){
        .arg = output,
        .counters = take_counters,
        .job_counters = take_job_counters,
        .job_census = take_census,
        .pool = take_pool,
    };
}
