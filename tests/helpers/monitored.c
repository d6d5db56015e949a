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

#define PRINTER(kind, type, first, second)                                           \
    static int print_##kind(void *arg, const struct type *record, struct error *err) \
    {                                                                                \
        (void)arg, (void)err;                                                        \
        return print(#kind, record->target, record->time_ms, first, second);         \
    }

PRINTER(bytes, counter_sample, record->read_bytes, record->write_bytes)
PRINTER(census, job_census, record->entries, 0)
PRINTER(service, service_sample, record->requests, record->service_us)
PRINTER(metadata, metadata_sample, record->operations, 0)
PRINTER(space, space_sample, record->free_bytes, record->total_bytes)

static int print_job(void *arg, const struct job_sample *job, struct error *err)
{
    (void)arg, (void)err;
    printf("job [%s] ", job->jobid);
    return print("on", job->target, job->time_ms, job->read_bytes, job->write_bytes);
}

int main(int argc, char **argv)
{
    const struct record_sink sink = {
        .counters = print_bytes,
        .job_counters = print_job,
        .job_census = print_census,
        .service = print_service,
        .metadata = print_metadata,
        .space = print_space,
    };
    struct error err = {"usage: monitored FILE"};

    if (argc == 2 && reader_read_file(argv[1], NULL, &sink, NULL, &err) == 0)
        return EXIT_SUCCESS;
    diag_error("%s", err.text);
    return EXIT_FAILURE;
}
