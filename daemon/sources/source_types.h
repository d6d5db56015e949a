/* What the types of source share. A new type is one function, and one line in source.c's table. */
#pragma once

#include <poll.h>

#include "common/deadline.h"
#include "common/diag.h"
#include "daemon/sources/output.h"
#include "readers/reader.h"

struct source {
    struct source_settings settings;
    struct history_settings history;
    char name[128]; /* for messages */
    struct source_output output;
    struct reader_options options;
    struct record_sink sink; /* to `output` */
    int stop_fd;             /* readable once the source is to end */
    struct log_limit failure, bad_input;
    struct prometheus *prometheus; /* these two keep their connection between readings */
    struct http *http;
    pthread_t thread;
};

/* Takes one reading, or for a stream all of them. It ends soon after stop_fd becomes readable. A
 * failure is logged, and the next reading comes all the same. */
typedef int source_read_fn(struct source *source, struct error *err);

source_read_fn source_read_command, source_read_stdin, source_read_spool;
source_read_fn source_read_prometheus, source_read_exporter;

/* Waits until `deadline_s` (clock_steady_s); 0 only looks. False if the source is to end. */
static inline bool source_sleep(const struct source *source, double deadline_s)
{
    struct pollfd stop = {.fd = source->stop_fd, .events = POLLIN};

    return poll(&stop, 1, deadline_poll_ms(deadline_s)) <= 0;
}
