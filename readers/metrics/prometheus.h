/* Prometheus's query API. It is asked for raw samples, at the times of their scrapes: any other
 * query repeats a dead exporter's last value for five minutes, which would look like an idle OST.
 */
#pragma once

#include "readers/reader.h"

#define PROMETHEUS_MAX_ANSWER_BYTES (32 << 20)

/* Strings that are NULL or "" are not given. They outlive the client. */
struct prometheus_options {
    const char *url;      /* the part before /api/v1 */
    const char *selector; /* further label matchers, such as cluster="a" */
    const char *ca_file;
    const char *token_file;
    double timeout_s;   /* for each request; 0: two minutes */
    bool job_stats;     /* ask for the series of each job too */
    const int *stop_fd; /* see struct http_options */
};

struct prometheus;

struct prometheus *prometheus_create(const struct prometheus_options *options, struct error *err);
void prometheus_destroy(struct prometheus *prometheus);

/* Delivers the byte counters and metadata operations of (from_ms, to_ms], in pages of whatever
 * size the server manages. Adds to `report`, which starts zeroed. After a failure some have been
 * delivered; a long range may be read in several calls, with a commit after each. */
int prometheus_read_history(struct prometheus *prometheus, int64_t from_ms, int64_t to_ms,
                            const struct record_sink *sink, struct reader_report *report,
                            struct error *err);

/* Delivers what has been scraped since the last call: bytes and metadata operations, and once a
 * minute space and service times. It is an error if no OST has been scraped lately. */
int prometheus_read_news(struct prometheus *prometheus, double steady_s,
                         const struct record_sink *sink, struct error *err);
