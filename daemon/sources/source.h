/* One source of counters, in a thread of its own so that a hung one stalls no other. A new type of
 * source is one function, and one line in source.c's table. */
#pragma once

#include <pthread.h>

#include "common/diag.h"
#include "daemon/history/recorder.h"
#include "daemon/relay.h"
#include "readers/reader.h"

struct source {
    struct source_settings settings;
    struct history_settings history;
    char name[128]; /* for messages */
    struct relay relay;
    struct reader_options options;
    struct record_sink sink; /* to the load table and the history */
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
bool source_sleep(const struct source *source, double deadline_s);

struct source *source_start(const struct source_settings *settings,
                            const struct history_settings *history, struct tracker *tracker,
                            struct recorder *recorder, struct error *err);

/* Whether it would run just the same with these settings. */
bool source_matches(const struct source *source, const struct source_settings *settings,
                    const struct history_settings *history);

/* Asks the source to end, without waiting. */
void source_stop(struct source *source);

/* Frees a source whose thread has ended. False, with nothing done, while it runs. */
bool source_reap(struct source *source);
