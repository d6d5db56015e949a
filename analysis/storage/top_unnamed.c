/* Compares the MDTs' own counts with their job_stats. It does so over whole intervals of those
 * counts: within a shorter window, a job's flood just outside it would seem to have no id. */
#include "analysis/storage/top_unnamed.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/storage/top.h"
#include "knowledgebase/jobstats.h"
#include "knowledgebase/target_stats.h"

struct comparison {
    struct job_stats_span *spans;
    size_t span_count;
    int64_t from_ms, to_ms; /* of the counted intervals */
    double counted, named;
};

static bool is_covered(const struct comparison *sums, const struct service_interval *interval)
{
    for (size_t i = 0; i < sums->span_count; i++)
        if (sums->spans[i].first_ms <= interval->start_ms &&
            sums->spans[i].last_ms >= interval->end_ms)
            return true;
    return false;
}

static int add_counted(void *arg, const struct service_interval *interval, struct error *err)
{
    struct comparison *sums = arg;

    (void)err;
    if (!is_covered(sums, interval))
        return 0;
    if (interval->start_ms < sums->from_ms)
        sums->from_ms = interval->start_ms;
    if (interval->end_ms > sums->to_ms)
        sums->to_ms = interval->end_ms;
    sums->counted += (double)interval->requests;
    return 0;
}

static int add_named(void *arg, const struct job_interval *interval, struct error *err)
{
    struct comparison *sums = arg;
    double start_ms = (double)interval->start_ms, end_ms = (double)interval->end_ms;
    double inside_ms = fmin(end_ms, (double)sums->to_ms) - fmax(start_ms, (double)sums->from_ms);
    double share = end_ms > start_ms ? fmax(0, inside_ms) / (end_ms - start_ms) : inside_ms == 0;

    (void)err;
    if (!interval->open_start)
        sums->named += share * (double)interval->metadata_ops;
    return 0;
}

int top_unnamed_operations(struct kb *kb, const char *filesystem, double from_s, double to_s,
                           double *ops_per_s, struct error *err)
{
    struct kb_traffic_filter filter = {
        .filesystem = filesystem, .from_ms = llround(from_s * 1000), .to_ms = llround(to_s * 1000)};
    struct comparison sums = {.from_ms = INT64_MAX};
    int status = kb_job_metadata_spans(kb, filesystem, &sums.spans, &sums.span_count, err);

    *ops_per_s = 0;
    if (status == 0)
        status = kb_metadata_each(kb, &filter, add_counted, &sums, err);
    free(sums.spans);
    if (status < 0 || sums.to_ms <= sums.from_ms)
        return status;
    filter.from_ms = sums.from_ms;
    filter.to_ms = sums.to_ms + 1;
    if (kb_job_metadata_each(kb, &filter, add_named, &sums, err) < 0)
        return -1;

    double length_s = (double)(sums.to_ms - sums.from_ms) / 1000;
    *ops_per_s = top_unnamed_rate(sums.counted / length_s, sums.named / length_s);
    return 0;
}
