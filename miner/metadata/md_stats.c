/* Regresses the MDTs' total rate of operations on the running jobs. */
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/target_stats.h"
#include "miner/demand/estimate.h"
#include "miner/metadata/rates.h"

/* One file system's md_stats. */
struct md_span {
    char filesystem[FILESYSTEM_NAME_SIZE];
    double first_s, last_s;
};

struct md_spans {
    struct md_span *items;
    size_t count, capacity;
};

static int widen_span(void *arg, const struct service_interval *interval, struct error *err)
{
    struct md_spans *spans = arg;
    struct target_name target;
    size_t i = 0;

    if (!target_parse_mdt(&target, interval->target))
        return 0;
    while (i < spans->count && strcmp(spans->items[i].filesystem, target.filesystem) != 0)
        i++;
    if (i == spans->count) {
        if (ARRAY_RESERVE(spans->items, spans->capacity, i + 1) < 0)
            return error_no_memory(err);
        spans->items[spans->count++].first_s = INFINITY;
        TEXT_COPY(spans->items[i].filesystem, target.filesystem);
    }
    spans->items[i].first_s = fmin(spans->items[i].first_s, (double)interval->start_ms / 1000);
    spans->items[i].last_s = fmax(spans->items[i].last_s, (double)interval->end_ms / 1000);
    return 0;
}

int md_stats_last_s(struct kb *kb, double *last_s, struct error *err)
{
    struct md_spans spans = {0};
    int status = kb_metadata_each(kb, &(struct kb_traffic_filter){0}, widen_span, &spans, err);

    *last_s = 0;
    for (size_t i = 0; i < spans.count; i++)
        *last_s = fmax(*last_s, spans.items[i].last_s);
    free(spans.items);
    return status;
}

static int add_interval(void *series, const struct service_interval *interval, struct error *err)
{
    double from_s = (double)interval->start_ms / 1000, to_s = (double)interval->end_ms / 1000;

    (void)err;
    rate_series_add(series, from_s, to_s, (double)interval->requests / (to_s - from_s));
    return 0;
}

static struct metadata_rate rate_of(const struct estimate *estimate, const struct run_log *log,
                                    const char *filesystem)
{
    struct metadata_rate rate = {
        .app = estimate->app,
        .ops_per_s = estimate->outcome == ESTIMATE_ACCEPTED ? estimate->rate : 0,
        .confidence = estimate->confidence,
        .examined_runs = estimate->examined_runs,
        .supporting_runs = estimate->supporting_runs,
    };
    char what[160];

    TEXT_COPY(rate.filesystem, filesystem);
    snprintf(what, sizeof what, "%.0f metadata operations a second for each job on %s",
             estimate->rate, filesystem);
    estimate_explain(estimate, log, what, rate.evidence, sizeof rate.evidence);
    return rate;
}

static int estimate_on(const struct miner_input *input, struct kb_traffic_filter filter,
                       const struct md_span *span, struct estimates *estimates, struct error *err)
{
    struct rate_series series = {0};
    int status = rate_series_init(&series, fmax(span->first_s, input->log->first_s),
                                  fmin(span->last_s, input->log->last_s), err);

    filter.filesystem = span->filesystem;
    if (status == 0)
        status = kb_metadata_each(input->kb, &filter, add_interval, &series, err);
    if (status == 0)
        status = rate_series_finish(&series, err);
    if (status == 0)
        status = estimates_make(estimates, input->log, &input->settings->miner, &series,
                                ESTIMATE_SHOWN_SHARE, err);
    rate_series_release(&series);
    return status;
}

int md_stats_rates(const struct miner_input *input, metadata_rate_fn *visit, void *arg,
                   struct error *err)
{
    struct kb_traffic_filter filter = {.from_ms = (int64_t)input->log->first_s * 1000,
                                       .to_ms = (int64_t)input->log->last_s * 1000};
    struct md_spans spans = {0};
    int status = kb_metadata_each(input->kb, &filter, widen_span, &spans, err);

    for (size_t i = 0; i < spans.count && status == 0; i++) {
        struct estimates estimates = {0};

        progress_tell(&input->progress, "file systems' metadata", i, spans.count);
        status = estimate_on(input, filter, &spans.items[i], &estimates, err);
        for (size_t j = 0; j < estimates.count && status == 0; j++) {
            struct metadata_rate rate =
                rate_of(&estimates.items[j], input->log, spans.items[i].filesystem);

            status = visit(arg, &rate, err);
        }
        free(estimates.items);
    }
    free(spans.items);
    return status;
}
