/* What every format shares: getting lines, and handing records to the sink. */
#include "readers/format.h"

#include "readers/non_data.h"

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

int reading_step(struct reading *reading, const struct step_record *step, struct error *err)
{
    return DELIVER(reading, step, step, err);
}

int reading_sample(struct reading *reading, const struct counter_sample *sample, struct error *err)
{
    struct counter_sample counters[3];
    int count;

    ++*(sample->kind == COUNTER_BYTES ? &reading->report->samples : &reading->report->stats);
    if (sample->kind != COUNTER_BYTES || !reading->increments ||
        reading->increments->changes >= INCREMENTS_CHANGES_JUDGED)
        return DELIVER(reading, counters, sample, err);
    count = increments_add(reading->increments, reading->options->bytes, sample, counters, err);
    reading->report->samples += count - 1;
    for (int i = 0; i < count; i++)
        if (DELIVER(reading, counters, &counters[i], err) < 0)
            return -1;
    return note_failure(reading, count < 0 ? -1 : 0);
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

size_t reading_record_count(const struct reading *reading)
{
    const struct reader_report *report = reading->report;

    return report->jobs + report->samples + report->job_samples + report->stats;
}

/* As of a file that is still being written. Alone, such a line is more likely of another format. */
static bool is_cut_line(const struct reading *reading)
{
    const struct lines *lines = &reading->lines;

    return !lines->terminated && !lines->refused && lines->length > 0 &&
           (!reading->error_line || reading->error_line == lines->number) &&
           reading_record_count(reading) > 0;
}

int reading_bad_line(struct reading *reading, struct error *err)
{
    const struct reader_options *options = reading->options;

    if (reading->sink_failed || (!options->bad_line && !is_cut_line(reading)))
        return -1;
    if (options->bad_line) {
        (void)error_prefix(err, "%s:%zu", reading->name, reading->lines.number);
        options->bad_line(options->collector_arg, err->text);
    }
    reading_skip(reading, options->bad_line ? "bad line|bad lines" : READING_CUT_LINE);
    reading->error_line = 0;
    return 0;
}

int reading_pass_non_data(struct reading *reading, const char *line, struct error *err)
{
    static const char *const kinds[] = {
        [NON_DATA_COMMENT] = "comment|comments",
        [NON_DATA_PROMPT] = "shell prompt|shell prompts",
        [NON_DATA_MESSAGE] = "message from a program|messages from programs",
    };
    enum non_data kind = non_data_kind(line);

    if (kind == NON_DATA_NONE || (kind == NON_DATA_COMMENT && reading->has_comments)) {
        reading->non_data_lines = 0;
        return 0;
    }
    if (++reading->non_data_lines > READING_NON_DATA_MAX && !reading->options->bad_line)
        return error_set(err, "more than the limit of %d lines in a row hold no data",
                         READING_NON_DATA_MAX);
    if (kinds[kind])
        reading_skip(reading, kinds[kind]);
    return 1;
}

int reading_next_line(struct reading *reading, struct error *err)
{
    for (;;) {
        int more = lines_next(&reading->lines, err), passed;

        if (more < 0 && reading->lines.refused && reading_bad_line(reading, err) == 0)
            continue;
        if (more <= 0)
            return more;
        if (non_data_ruled_out(reading->lines.text, reading->lines.length)) {
            reading->non_data_lines = 0;
            return 1;
        }
        if ((passed = reading_pass_non_data(reading, reading->lines.text, err)) <= 0)
            return passed < 0 ? -1 : 1;
    }
}
