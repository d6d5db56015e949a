/* The tracker's part for what does not show in bytes: space, service times and metadata. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "daemon/load/tracker_parts.h"

#define METADATA_MEMORY_S 30
#define MAX_FILESYSTEMS 256
#define MAX_MDTS 1024 /* of one file system */
/* Five times next to nothing is no storm: a metadata server takes this in its stride. */
#define LEAST_STORM_OPS_PER_S 10000
/* Fewer requests, or fewer peers to compare with, say nothing of an OST's speed. */
#define LEAST_REQUESTS 100
#define LEAST_PEERS 3

void tracker_service(struct tracker *tracker, const struct counter_sample *sample,
                     struct clock_pair now)
{
    struct meter_reading reading = {sample->time_ms, sample->requests, sample->service_us};
    struct tracked_ost *ost;

    pthread_mutex_lock(&tracker->mutex);
    if ((ost = tracker_find_or_add(tracker, sample->target, now.steady_s)))
        meter_add(&ost->service, reading, TRACKER_SERVICE_MEMORY_S,
                  tracker->settings.history.max_gap_s, now);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_space(struct tracker *tracker, const struct counter_sample *sample,
                   struct clock_pair now)
{
    double age_s = sample->time_ms ? fmax(0, now.epoch_s - (double)sample->time_ms / 1000) : 0;
    double read_s = now.steady_s - age_s;
    struct tracked_ost *ost;

    if (sample->total_bytes == 0 || age_s > TRACKER_REMEMBER_S)
        return;
    pthread_mutex_lock(&tracker->mutex);
    if ((ost = tracker_find_or_add(tracker, sample->target, now.steady_s)) &&
        (ost->fullness == 0 || read_s >= ost->fullness_s)) {
        ost->fullness = fmax(0, 1 - (double)sample->free_bytes / (double)sample->total_bytes);
        ost->fullness_s = read_s;
        ost->heard_s = fmax(ost->heard_s, read_s);
    }
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_pool(struct tracker *tracker, const struct pool_record *pool)
{
    pthread_mutex_lock(&tracker->mutex);
    if (ost_inventory_set_pool(&tracker->inventory, pool))
        tracker_place_all(tracker);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_findings(struct tracker *tracker, const struct finding *findings, size_t count)
{
    pthread_mutex_lock(&tracker->mutex);
    if (ost_inventory_set_findings(&tracker->inventory, findings, count))
        tracker_place_all(tracker);
    pthread_mutex_unlock(&tracker->mutex);
}

static struct tracked_metadata *find_metadata(const struct tracker *tracker, const char *filesystem)
{
    for (size_t i = 0; i < tracker->metadata_count; i++)
        if (strcmp(tracker->metadata[i].filesystem, filesystem) == 0)
            return &tracker->metadata[i];
    return NULL;
}

static struct tracked_metadata *claim_metadata(struct tracker *tracker, const char *filesystem)
{
    struct tracked_metadata *metadata = find_metadata(tracker, filesystem);

    if (metadata || tracker->metadata_count == MAX_FILESYSTEMS ||
        ARRAY_RESERVE(tracker->metadata, tracker->metadata_capacity, tracker->metadata_count + 1) <
            0)
        return metadata;
    metadata = &tracker->metadata[tracker->metadata_count++];
    TEXT_COPY(metadata->filesystem, filesystem);
    metadata->usual_ops_per_s = NAN;
    return metadata;
}

static struct tracked_mdt *claim_mdt(struct tracker *tracker, const char *name)
{
    struct target_name mdt;
    struct tracked_metadata *metadata;

    if (!target_parse_mdt(&mdt, name) || !(metadata = claim_metadata(tracker, mdt.filesystem)))
        return NULL;
    for (size_t i = 0; i < metadata->count; i++)
        if (strcmp(metadata->mdts[i].name, name) == 0)
            return &metadata->mdts[i];
    if (metadata->count == MAX_MDTS ||
        ARRAY_RESERVE(metadata->mdts, metadata->capacity, metadata->count + 1) < 0)
        return NULL;
    TEXT_COPY(metadata->mdts[metadata->count].name, name);
    return &metadata->mdts[metadata->count++];
}

void tracker_metadata(struct tracker *tracker, const struct counter_sample *sample,
                      struct clock_pair now)
{
    struct tracked_mdt *mdt;

    pthread_mutex_lock(&tracker->mutex);
    if ((mdt = claim_mdt(tracker, sample->target)))
        meter_add(&mdt->operations, (struct meter_reading){sample->time_ms, sample->requests, 0},
                  METADATA_MEMORY_S, tracker->settings.history.max_gap_s, now);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_usual_metadata(struct tracker *tracker, const char *filesystem, double ops_per_s)
{
    struct tracked_metadata *metadata;

    pthread_mutex_lock(&tracker->mutex);
    if ((metadata = claim_metadata(tracker, filesystem)))
        metadata->usual_ops_per_s = ops_per_s;
    pthread_mutex_unlock(&tracker->mutex);
}

static struct load_condition judge_metadata(const struct tracker *tracker, const char *filesystem,
                                            double steady_s)
{
    const struct settings *settings = &tracker->settings;
    const struct filesystem_settings *given = settings_filesystem(settings, filesystem);
    const struct tracked_metadata *metadata = find_metadata(tracker, filesystem);
    struct load_condition condition = {0};
    double storm_ops_per_s = given ? given->metadata_storm_ops_per_s : 0;

    if (!metadata)
        return condition;
    for (size_t i = 0; i < metadata->count; i++) {
        const struct meter *meter = &metadata->mdts[i].operations;

        if (meter_is_fresh(meter, steady_s, settings->load.stale_after_s))
            condition.metadata_ops_per_s += meter->count / meter->seconds;
    }
    if (storm_ops_per_s == 0 && !isnan(metadata->usual_ops_per_s))
        storm_ops_per_s =
            fmax(LEAST_STORM_OPS_PER_S, settings->load.storm_factor * metadata->usual_ops_per_s);
    if (storm_ops_per_s > 0)
        condition.metadata_load = condition.metadata_ops_per_s / storm_ops_per_s;
    condition.metadata_storm = condition.metadata_load >= 1;
    return condition;
}

/* What an OST takes for a request and for a byte; 0 where that is not known. */
struct pace {
    size_t index;
    double request_us;
    double byte_us;
};

static struct pace pace_of(const struct tracker *tracker, size_t index, double steady_s)
{
    const struct meter *service = &tracker->osts[index].service;
    const struct meter *traffic = &tracker->osts[index].traffic;
    double stale_after_s = tracker->settings.load.stale_after_s;
    double bytes = traffic->count + traffic->amount;
    struct pace pace = {.index = index};

    if (!meter_is_fresh(service, steady_s, stale_after_s) || service->count < LEAST_REQUESTS)
        return pace;
    pace.request_us = service->amount / service->count;
    if (meter_is_fresh(traffic, steady_s, stale_after_s) && bytes >= 1)
        pace.byte_us = service->amount / service->seconds / (bytes / traffic->seconds);
    return pace;
}

/* Large requests take long, and small ones take long for each byte, on any OST. One that is slow
 * loses both ways, so the smaller ratio counts. `scratch` has room for all peers. */
static void compare_peers(const struct pace *peers, size_t count, double *scratch,
                          struct load_view *view)
{
    double request_us, byte_us = 0;
    size_t known = 0;

    for (size_t i = 0; i < count; i++)
        scratch[i] = peers[i].request_us;
    request_us = gsl_stats_median(scratch, 1, count);
    for (size_t i = 0; i < count; i++)
        if (peers[i].byte_us > 0)
            scratch[known++] = peers[i].byte_us;
    if (known >= LEAST_PEERS)
        byte_us = gsl_stats_median(scratch, 1, known);
    for (size_t i = 0; i < count; i++) {
        double slowness = peers[i].request_us / request_us;

        if (byte_us > 0 && peers[i].byte_us > 0)
            slowness = fmin(slowness, peers[i].byte_us / byte_us);
        view->osts[peers[i].index].condition.slowness = slowness;
    }
}

static int by_peers(const void *left, const void *right, void *arg)
{
    const struct load_view *view = arg;
    const struct load_ost *a = &view->osts[((const struct pace *)left)->index];
    const struct load_ost *b = &view->osts[((const struct pace *)right)->index];
    int order = strcmp(a->filesystem, b->filesystem);

    return order ? order : strcmp(a->pool, b->pool);
}

static void judge_service(const struct tracker *tracker, struct load_view *view, double steady_s)
{
    struct pace *paces = calloc(view->count + 1, sizeof *paces);
    double *scratch = calloc(view->count + 1, sizeof *scratch);
    size_t count = 0;

    for (size_t i = 0; paces && scratch && i < view->count; i++) {
        paces[count] = pace_of(tracker, i, steady_s);
        count += paces[count].request_us > 0;
    }
    if (count > 0)
        qsort_r(paces, count, sizeof *paces, by_peers, view);
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && by_peers(&paces[from], &paces[to], view) == 0)
            to++;
        if (to - from >= LEAST_PEERS)
            compare_peers(paces + from, to - from, scratch, view);
    }
    free(paces);
    free(scratch);
}

void tracker_judge(const struct tracker *tracker, struct load_view *view, double steady_s)
{
    const struct load_settings *load = &tracker->settings.load;
    struct load_condition shared = {0};

    for (size_t i = 0; i < view->count; i++) {
        const struct tracked_ost *ost = &tracker->osts[i];
        struct load_condition *condition = &view->osts[i].condition;

        if (i == 0 || strcmp(view->osts[i - 1].filesystem, ost->target.filesystem) != 0)
            shared = judge_metadata(tracker, ost->target.filesystem, steady_s);
        *condition = shared;
        condition->straggler = ost->placement.straggler;
        if (steady_s - ost->fullness_s <= TRACKER_REMEMBER_S)
            condition->fullness = ost->fullness;
        condition->nearly_full = condition->fullness >= load->nearly_full;
    }
    judge_service(tracker, view, steady_s);
    for (size_t i = 0; i < view->count; i++)
        view->osts[i].condition.slow = view->osts[i].condition.slowness >= load->slow_factor;
}
