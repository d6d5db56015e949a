/* The types of source, and the thread that each runs in. */
#include "daemon/sources/source.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "readers/io/http.h"
#include "readers/metrics/prometheus.h"

static int read_lustre(struct source *source, struct error *err)
{
    struct reader_report report;

    return reader_read_lustre(*source->settings.path ? source->settings.path : "/",
                              &source->options, &source->sink, &report, err);
}

static int read_diskstats(struct source *source, struct error *err)
{
    const char *path = *source->settings.path ? source->settings.path : "/proc/diskstats";
    struct reader_report report;

    if (reader_read_file(path, &source->options, &source->sink, &report, err) < 0)
        return -1;
    if (report.samples == 0)
        return error_set(err, "%s lists none of the chosen devices: set the source's 'devices'",
                         path);
    return 0;
}

static const struct {
    const char *label;
    source_read_fn *read;
    bool repeats; /* at each interval */
} types[] = {
    [SOURCE_COMMAND] = {"command", source_read_command, true},
    [SOURCE_STDIN] = {"standard input", source_read_stdin, false},
    [SOURCE_SPOOL] = {"spool", source_read_spool, true},
    [SOURCE_LUSTRE] = {"Lustre's files", read_lustre, true},
    [SOURCE_DISKSTATS] = {"diskstats", read_diskstats, true},
    [SOURCE_PROMETHEUS] = {"Prometheus", source_read_prometheus, true},
    [SOURCE_EXPORTER] = {"exporter", source_read_exporter, true},
};

static int64_t collector_ms(void *arg)
{
    (void)arg;
    return llround(clock_now_s() * 1000);
}

static void *run(void *arg)
{
    struct source *source = arg;
    double due_s = clock_steady_s();
    bool logged = false;
    struct error err;

    do {
        if (types[source->settings.type].read(source, &err) < 0) {
            if (source_sleep(source, 0))
                diag_limited(&source->failure, "%s", err.text);
            logged |= source->failure.suppressed == 0;
        } else if (logged) {
            diag_note("%s works again", source->name);
            logged = false;
        }
        due_s = fmax(due_s + source->settings.interval_s, clock_steady_s());
    } while (types[source->settings.type].repeats && source_sleep(source, due_s));
    source_sleep(source, INFINITY);
    return NULL;
}

static void set_name(struct source *source)
{
    const struct source_settings *settings = &source->settings;
    const char *what = *settings->command ? settings->command
                       : *settings->url   ? settings->url
                                          : settings->path;
    const char *label = types[settings->type].label;

    if (*what)
        snprintf(source->name, sizeof source->name, "%.20s '%.96s%s'", label, what,
                 strlen(what) > 96 ? "..." : "");
    else
        snprintf(source->name, sizeof source->name, "%s", label);
}

struct source *source_start(const struct source_settings *settings,
                            const struct history_settings *history, struct tracker *tracker,
                            struct recorder *recorder, struct error *err)
{
    struct source *source = malloc(sizeof *source);

    if (!source) {
        error_format(err, "out of memory");
        return NULL;
    }
    *source = (struct source){
        .settings = *settings,
        .history = *history,
        .output = {.tracker = tracker, .recorder = recorder},
        .options = {.timezone = *history->timezone ? source->history.timezone : NULL,
                    .devices = source->settings.devices,
                    .filesystem = source->settings.filesystem,
                    .collector_ms = collector_ms},
        .sink = source_output_sink(&source->output),
        .stop_fd = eventfd(0, EFD_CLOEXEC),
    };
    set_name(source);
    if (source->stop_fd >= 0 && pthread_create(&source->thread, NULL, run, source) == 0)
        return source;
    error_format(err, "cannot start %s: out of threads or file descriptors", source->name);
    if (source->stop_fd >= 0)
        close(source->stop_fd);
    free(source);
    return NULL;
}

bool source_matches(const struct source *source, const struct source_settings *settings)
{
    const struct source_settings *own = &source->settings;

    if (own->type != settings->type)
        return false;
    /* A stream cannot be started again: its header has gone by. */
    if (!types[own->type].repeats)
        return true;
    return strcmp(own->command, settings->command) == 0 && strcmp(own->path, settings->path) == 0 &&
           strcmp(own->devices, settings->devices) == 0 &&
           strcmp(own->filesystem, settings->filesystem) == 0 &&
           strcmp(own->url, settings->url) == 0 && strcmp(own->selector, settings->selector) == 0 &&
           strcmp(own->ca_file, settings->ca_file) == 0 &&
           strcmp(own->token_file, settings->token_file) == 0 &&
           own->job_stats == settings->job_stats && own->interval_s == settings->interval_s &&
           own->timeout_s == settings->timeout_s;
}

void source_stop(struct source *source)
{
    eventfd_write(source->stop_fd, 1);
}

bool source_reap(struct source *source)
{
    if (pthread_tryjoin_np(source->thread, NULL) != 0)
        return false;
    prometheus_destroy(source->prometheus);
    http_destroy(source->http);
    close(source->stop_fd);
    free(source);
    return true;
}
