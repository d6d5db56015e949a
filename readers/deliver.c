/* Hands records to the sink and counts them. */
#include "readers/format.h"

/* Calls the sink's callback of that kind, if it has one. */
#define DELIVER(reading, kind, record, err)                                              \
    note_failure(reading, (reading)->sink->kind                                          \
                              ? (reading)->sink->kind((reading)->sink->arg, record, err) \
                              : 0)

static int note_failure(struct reading *reading, int status)
{
    reading->sink_failed |= status < 0;
    return status;
}

int reading_job(struct reading *reading, const struct job_record *job, struct error *err)
{
    reading->report->jobs++;
    return DELIVER(reading, job, job, err);
}

int reading_sample(struct reading *reading, const struct counter_sample *sample, struct error *err)
{
    if (sample->kind == COUNTER_BYTES)
        reading->report->samples++;
    else
        reading->report->stats++;
    return DELIVER(reading, counters, sample, err);
}

int reading_job_sample(struct reading *reading, const struct job_sample *sample, struct error *err)
{
    reading->report->job_samples++;
    return DELIVER(reading, job_counters, sample, err);
}

int reading_census(struct reading *reading, const struct job_census *census, struct error *err)
{
    return DELIVER(reading, job_census, census, err);
}

int reading_pool(struct reading *reading, const struct pool_record *pool, struct error *err)
{
    reading->report->stats++;
    return DELIVER(reading, pool, pool, err);
}

int reading_bad_line(struct reading *reading, struct error *err)
{
    const struct reader_options *options = reading->options;

    if (!options->bad_line || reading->sink_failed)
        return -1;
    (void)error_prefix(err, "%s:%zu", reading->name, reading->lines.number);
    options->bad_line(options->collector_arg, err->text);
    reading_skip(reading, "bad line|bad lines");
    reading->error_line = 0;
    return 0;
}

int reading_next_line(struct reading *reading, struct error *err)
{
    int more;

    do
        more = lines_next(&reading->lines, err);
    while (more < 0 && reading->lines.refused && reading_bad_line(reading, err) == 0);
    return more;
}
