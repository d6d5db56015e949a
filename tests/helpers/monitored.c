/* Prints what a monitoring system's file yields, a record a line. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/diag.h"
#include "readers/reader.h"

static int print(const char *kind, const char *target, int64_t time_ms, uint64_t first,
                 uint64_t second)
{
    printf("%s %s %" PRId64 " %" PRIu64 " %" PRIu64 "\n", kind, target, time_ms, first, second);
    return 0;
}

static int print_counters(void *arg, const struct counter_sample *sample, struct error *err)
{
    static const char *const kinds[] = {"bytes", "service", "metadata", "space"};

    (void)arg, (void)err;
    return print(kinds[sample->kind], sample->target, sample->time_ms, sample->values[0],
                 sample->values[1]);
}

static int print_census(void *arg, const struct job_census *census, struct error *err)
{
    (void)arg, (void)err;
    return print("census", census->target, census->time_ms, census->entries, 0);
}

static int print_job(void *arg, const struct job_sample *job, struct error *err)
{
    (void)arg, (void)err;
    printf("job [%s] ", job->jobid);
    return print("on", job->target, job->time_ms, job->read_bytes, job->write_bytes);
}

int main(int argc, char **argv)
{
    const struct record_sink sink = {
        .counters = print_counters,
        .job_counters = print_job,
        .job_census = print_census,
    };
    struct error err = {"usage: monitored FILE"};

    if (argc == 2 && reader_read_file(argv[1], NULL, &sink, NULL, &err) == 0)
        return EXIT_SUCCESS;
    diag_error("%s", err.text);
    return EXIT_FAILURE;
}
