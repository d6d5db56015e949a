/* The sources that ask a web server: Prometheus, or one exporter. */
#include <math.h>

#include "common/clock.h"
#include "daemon/sources/source_types.h"
#include "readers/io/http.h"
#include "readers/metrics/prometheus.h"

#define MAX_SCRAPE_BYTES (64 << 20)

int source_read_prometheus(struct source *source, struct error *err)
{
    const struct source_settings *settings = &source->settings;
    const struct prometheus_options options = {
        .url = settings->url,
        .selector = settings->selector,
        .ca_file = settings->ca_file,
        .token_file = settings->token_file,
        .timeout_s = settings->timeout_s,
        .job_stats = settings->job_stats,
        .stop_fd = &source->stop_fd,
    };

    if ((!source->prometheus && !(source->prometheus = prometheus_create(&options, err))) ||
        prometheus_read_news(source->prometheus, clock_steady_s(), &source->sink, err) < 0)
        return error_prefix(err, "%s", source->name);
    return 0;
}

static int64_t asked_ms(void *arg)
{
    return *(const int64_t *)arg;
}

int source_read_exporter(struct source *source, struct error *err)
{
    const struct source_settings *settings = &source->settings;
    const struct http_options web = {
        .ca_file = settings->ca_file,
        .token_file = settings->token_file,
        .timeout_s = settings->timeout_s,
        .max_bytes = MAX_SCRAPE_BYTES,
        .stop_fd = &source->stop_fd,
    };
    /* An exporter reads its counters first, and may then take long over the rest. */
    int64_t time_ms = llround(clock_now_s() * 1000);
    struct reader_options options = {.collector_ms = asked_ms, .collector_arg = &time_ms};
    struct http_answer answer;
    struct reader_report report;

    if ((!source->http && !(source->http = http_create(&web, err))) ||
        http_get(source->http, settings->url, &answer, err) < 0)
        return error_prefix(err, "%s", source->name);
    if (reader_read_fd(answer.fd, source->name, &options, &source->sink, &report, err) < 0)
        return -1;
    if (report.samples + report.stats + report.job_samples == 0)
        return error_set(err, "%s gave no counters of an OST or MDT", source->name);
    return 0;
}
