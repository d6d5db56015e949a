/* What to ask Prometheus, and for which times. */
#include "readers/metrics/prometheus.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/settings.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/io/http.h"
#include "readers/metrics/matrix.h"

#define DEFAULT_TIMEOUT_S 120
#define FIRST_PAGE_MS INT64_C(600000)
#define LEAST_PAGE_MS INT64_C(5000)
#define MOST_PAGE_MS INT64_C(86400000)
/* A sample bears the time at which its scrape began, and can be queried only after that ends. */
#define LATE_S 60
#define FIRST_LOOK_S 180 /* two scrapes, even at one a minute */
#define CATCH_UP_S 900
#define STATS_EVERY_S 60
#define STATUS_UNPROCESSABLE 422 /* a query that would load too many samples */
#define STATUS_UNAVAILABLE 503   /* one that took too long */

enum topic {
    BYTES,
    METADATA,
    STATS,
    JOBS,
    MDT_JOBS,
    TOPICS,
};

/* Telegraf's series have no component, and those of its clients are many. */
#define OF_OSTS "component=~\"ost|\",client=\"\",__name__=~"
#define OF_MDTS "component=~\"mdt|\",client=\"\",name!~\".*-OST.*\",__name__=~"

static const char *const matchers[TOPICS] = {
    [BYTES] = OF_OSTS "\"lustre_((read|write)_bytes_total|stats_start_time)|"
                      "lustre2_(read|write)_bytes\"",
    [METADATA] = OF_MDTS "\"lustre_stats_(total|time_total|start_time)|lustre2_[a-z]+\"",
    [STATS] = OF_OSTS "\"lustre_((free|capacity)_ki(lo|bi)bytes|io_time_milliseconds_total)\"",
    [JOBS] = OF_OSTS "\"lustre_job_(read|write)_(bytes_total|samples_total|maximum_size_bytes)|"
                     "lustre2_jobstats_(read|write)_(bytes|calls|max_size)\"",
    [MDT_JOBS] = OF_MDTS "\"lustre_job_(stats|(read|write)_(bytes|samples))_total|"
                         "lustre2_jobstats_[a-z]+\"",
};

struct prometheus {
    struct prometheus_options options;
    struct http *http;
    struct {
        int64_t page_ms;
        double asked_s;       /* for news, by the steady clock; 0: never */
        struct scrape latest; /* what that gave, so that it is not delivered again */
    } topics[TOPICS];
};

struct query {
    enum topic topic;
    int64_t length_ms;
    int64_t to_ms; /* 0: the server's present */
    struct http_answer answer;
};

struct prometheus *prometheus_create(const struct prometheus_options *options, struct error *err)
{
    struct http_options web = {
        .ca_file = options->ca_file,
        .token_file = options->token_file,
        .timeout_s = options->timeout_s > 0 ? options->timeout_s : DEFAULT_TIMEOUT_S,
        .max_bytes = PROMETHEUS_MAX_ANSWER_BYTES,
        .stop_fd = options->stop_fd,
    };
    struct prometheus *prometheus;

    if (settings_check_url(options->url, err) < 0)
        return NULL;
    if (!(prometheus = calloc(1, sizeof *prometheus))) {
        error_format(err, "out of memory");
        return NULL;
    }
    prometheus->options = *options;
    for (int i = 0; i < TOPICS; i++)
        prometheus->topics[i].page_ms = FIRST_PAGE_MS;
    if ((prometheus->http = http_create(&web, err)))
        return prometheus;
    free(prometheus);
    return NULL;
}

void prometheus_destroy(struct prometheus *prometheus)
{
    if (!prometheus)
        return;
    for (int i = 0; i < TOPICS; i++)
        scrape_clear(&prometheus->topics[i].latest);
    http_destroy(prometheus->http);
    free(prometheus);
}

static void write_url(const struct prometheus *prometheus, const struct query *query, char *url,
                      size_t size)
{
    const char *base = prometheus->options.url, *selector = prometheus->options.selector;
    size_t length = strcspn(base, "?#");
    const char *parameters = base[length] == '?' ? base + length + 1 : "";
    char promql[2048] = "";

    while (base[length - 1] == '/')
        length--;
    text_append(promql, sizeof promql, "{%s%s%s}[%" PRId64 "ms]", matchers[query->topic],
                selector && *selector ? "," : "", selector ? selector : "", query->length_ms);
    text_append(url, size, "%.*s/api/v1/query?%s%squery=", (int)length, base, parameters,
                *parameters ? "&" : "");
    http_append_escaped(url, size, promql);
    if (query->to_ms)
        text_append(url, size, "&time=%" PRId64 ".%03d", query->to_ms / 1000,
                    (int)(query->to_ms % 1000));
}

static int ask(struct prometheus *prometheus, struct query *query, struct scrape *scrape,
               struct error *err)
{
    struct http_answer *answer = &query->answer;
    char url[8192] = "", *body;
    int status;

    write_url(prometheus, query, url, sizeof url);
    status = http_get(prometheus->http, url, answer, err);
    if (answer->bytes == 0)
        return status < 0 ? -1 : error_set(err, "the answer is empty");
    if ((body = mmap(NULL, answer->bytes, PROT_READ, MAP_PRIVATE, answer->fd, 0)) == MAP_FAILED)
        return error_no_memory(err);
    if (status == 0)
        status = matrix_read(body, answer->bytes, query->to_ms - query->length_ms, scrape, err);
    else
        matrix_append_error(body, answer->bytes, err);
    munmap(body, answer->bytes);
    return status;
}

static bool asked_too_much(const struct query *query, const struct scrape *scrape)
{
    return scrape->full || query->answer.overstrained ||
           query->answer.status == STATUS_UNPROCESSABLE ||
           query->answer.status == STATUS_UNAVAILABLE;
}

/* Reads the page after *from_ms and moves that on, or else makes the pages shorter. */
static int read_page(struct prometheus *prometheus, enum topic topic, int64_t *from_ms,
                     int64_t to_ms, struct scrape *scrape, struct error *err)
{
    int64_t *page_ms = &prometheus->topics[topic].page_ms;
    int64_t length_ms = *page_ms < to_ms - *from_ms ? *page_ms : to_ms - *from_ms;
    struct query query = {.topic = topic, .length_ms = length_ms, .to_ms = *from_ms + length_ms};

    if (ask(prometheus, &query, scrape, err) < 0) {
        if (!asked_too_much(&query, scrape) || length_ms <= LEAST_PAGE_MS)
            return -1;
        *page_ms = length_ms / 4;
        return 0;
    }
    *from_ms = query.to_ms;
    if (length_ms == *page_ms && 2 * length_ms <= MOST_PAGE_MS &&
        scrape->count < SCRAPE_MAX_ENTRIES / 4 &&
        query.answer.bytes < PROMETHEUS_MAX_ANSWER_BYTES / 4)
        *page_ms *= 2;
    return scrape_deliver(scrape, NULL, err);
}

static int read_pages(struct prometheus *prometheus, enum topic topic, int64_t from_ms,
                      int64_t to_ms, struct reading *reading, struct error *err)
{
    struct scrape scrape = {.reading = reading};
    int status = 0;

    while (from_ms < to_ms && status == 0) {
        status = read_page(prometheus, topic, &from_ms, to_ms, &scrape, err);
        scrape_clear(&scrape);
    }
    if (status < 0)
        return error_prefix(err, "%s, at %s", prometheus->options.url,
                            units_time((double)from_ms / 1000).text);
    return 0;
}

int prometheus_read_history(struct prometheus *prometheus, int64_t from_ms, int64_t to_ms,
                            const struct record_sink *sink, struct reader_report *report,
                            struct error *err)
{
    struct reading reading = {.sink = sink, .report = report};

    report->format = "Prometheus";
    if (read_pages(prometheus, BYTES, from_ms, to_ms, &reading, err) < 0 ||
        read_pages(prometheus, METADATA, from_ms, to_ms, &reading, err) < 0)
        return -1;
    for (enum topic topic = JOBS; prometheus->options.job_stats && topic < TOPICS; topic++)
        if (read_pages(prometheus, topic, from_ms, to_ms, &reading, err) < 0)
            return -1;
    return 0;
}

static int read_topic(struct prometheus *prometheus, enum topic topic, double steady_s,
                      struct reading *reading, struct error *err)
{
    struct scrape *latest = &prometheus->topics[topic].latest, scrape = {.reading = reading};
    double *asked_s = &prometheus->topics[topic].asked_s;
    double length_s = *asked_s ? fmin(steady_s - *asked_s + LATE_S, CATCH_UP_S) : FIRST_LOOK_S;
    struct query query = {.topic = topic, .length_ms = llround(length_s * 1000)};
    int status;

    if (topic == STATS && *asked_s && steady_s - *asked_s < STATS_EVERY_S)
        return 0;
    if (topic == STATS)
        query.length_ms = (int64_t)(STATS_EVERY_S + LATE_S / 4) * 1000;
    if ((status = ask(prometheus, &query, &scrape, err)) == 0)
        status = scrape_deliver(&scrape, latest, err);
    /* A backlog that is too large would only grow, so it is given up. */
    if (status == 0 || asked_too_much(&query, &scrape))
        *asked_s = steady_s;
    scrape_clear(status == 0 ? latest : &scrape);
    if (status == 0)
        *latest = scrape;
    return status;
}

int prometheus_read_news(struct prometheus *prometheus, double steady_s,
                         const struct record_sink *sink, struct error *err)
{
    struct reader_report report = {0};
    struct reading reading = {.sink = sink, .report = &report};
    int status = 0;

    if (read_topic(prometheus, BYTES, steady_s, &reading, err) < 0)
        return -1;
    for (enum topic topic = METADATA; topic < TOPICS; topic++)
        if ((topic < JOBS || prometheus->options.job_stats) &&
            read_topic(prometheus, topic, steady_s, &reading, err) < 0)
            status = -1;
    if (prometheus->topics[BYTES].latest.count == 0)
        return error_set(err, "no lustre_write_bytes_total or lustre_read_bytes_total of an OST "
                              "has been scraped in the last minute");
    return status;
}
