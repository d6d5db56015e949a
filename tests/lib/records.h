/* Runs a reader over text, and prints its records one a line, for comparison. */
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/text.h"
#include "readers/reader.h"
#include "tests/lib/unit.h"

struct outcome {
    int status;
    char records[4096];
    struct reader_report report;
    struct error err;
};

static inline int print_job(void *arg, const struct job_record *job, struct error *err)
{
    struct outcome *outcome = arg;

    (void)err;
    text_append(outcome->records, sizeof outcome->records,
                "%s %s [%s] %" PRIu32 " %" PRId64 " %" PRId64 " %s\n", job->id, job->user,
                job->name, job->nodes, job->start_s, job->end_s, job->state);
    return 0;
}

static inline int print_sample(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct outcome *outcome = arg;

    (void)err;
    if (sample->kind != COUNTER_BYTES)
        return 0;
    text_append(outcome->records, sizeof outcome->records,
                "%s %" PRId64 " %" PRIu64 " %" PRIu64 " %" PRId64 "\n", sample->target,
                sample->time_ms, sample->read_bytes, sample->write_bytes, sample->cleared_ms);
    return 0;
}

/* The input is named "in". NULL options give the zone Europe/Berlin. */
static inline struct outcome read_bytes(const void *bytes, size_t size,
                                        const struct reader_options *options)
{
    const struct reader_options berlin = {.timezone = "Europe/Berlin"};
    struct outcome outcome = {0};
    struct record_sink sink = {.arg = &outcome, .job = print_job, .counters = print_sample};
    int fd = memfd_create("input", 0);

    assert_int_equal(pwrite(fd, bytes, size, 0), size);
    outcome.status =
        reader_read_fd(fd, "in", options ? options : &berlin, &sink, &outcome.report, &outcome.err);
    close(fd);
    return outcome;
}

static inline struct outcome expect_records(const char *text, const struct reader_options *options,
                                            const char *records)
{
    struct outcome outcome = read_bytes(text, strlen(text), options);

    assert_string_equal(outcome.status < 0 ? outcome.err.text : "", "");
    assert_string_equal(outcome.records, records);
    assert_int_equal(outcome.status, 0);
    return outcome;
}

static inline void expect_refusal(const char *text, const char *message)
{
    struct outcome outcome = read_bytes(text, strlen(text), NULL);

    assert_contains(outcome.err.text, message);
    assert_int_equal(outcome.status, -1);
}
