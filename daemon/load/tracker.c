/* From samples to histograms. */
#include "daemon/load/tracker.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/diag.h"
#include "common/text.h"
#include "daemon/load/jobs.h"
#include "daemon/load/metadata.h"
#include "daemon/load/slowness.h"
#include "loadtable/histogram.h"
#include "loadtable/reader.h"

/* The two clocks drift apart by far less than this between samples, unless one is stepped. */
#define CLOCK_STEP_S 2
/* A backlog's samples are late but follow each other closely; only its last one shows a skew. */
#define BACKLOG_PAUSE_S 0.08
#define SERVICE_DECAY_S 120

struct tracker {
    pthread_mutex_t mutex;
    struct settings settings;
    struct tracked_ost *osts; /* in a view's order */
    size_t count, capacity;
    struct metadata_load metadata;
    struct job_load jobs;
    struct ost_inventory inventory;
    bool changed;
    struct log_limit no_room;
};

struct tracker *tracker_create(const struct settings *settings)
{
    struct tracker *tracker = calloc(1, sizeof *tracker);

    if (tracker) {
        pthread_mutex_init(&tracker->mutex, NULL);
        tracker->settings = *settings;
    }
    return tracker;
}

void tracker_destroy(struct tracker *tracker)
{
    if (!tracker)
        return;
    for (size_t i = 0; i < tracker->count; i++)
        free(tracker->osts[i].histogram);
    free(tracker->osts);
    metadata_release(&tracker->metadata);
    job_load_release(&tracker->jobs);
    ost_inventory_release(&tracker->inventory);
    pthread_mutex_destroy(&tracker->mutex);
    free(tracker);
}

static int renew_histogram(const struct settings *settings, struct tracked_ost *ost)
{
    struct histogram *histogram =
        histogram_create(&settings->load, ost->placement.capacity_bytes_per_s);

    if (!histogram)
        return -1;
    free(ost->histogram);
    ost->histogram = histogram;
    ost->history_to_s = -INFINITY;
    ost->sampled_from_s = INFINITY;
    return 0;
}

static bool has_shape(const struct tracked_ost *ost, const struct settings *settings)
{
    const struct load_settings *shape = &ost->histogram->shape, *wanted = &settings->load;

    return shape->window_s == wanted->window_s && shape->windows == wanted->windows &&
           shape->bands == wanted->bands &&
           shape->ost_capacity_bytes_per_s == ost->placement.capacity_bytes_per_s;
}

int tracker_configure(struct tracker *tracker, const struct settings *settings)
{
    int result = 0;

    pthread_mutex_lock(&tracker->mutex);
    if (strcmp(settings->history.jobid_pattern, tracker->settings.history.jobid_pattern) != 0)
        job_load_release(&tracker->jobs); /* the same ids now name other jobs */
    tracker->settings = *settings;
    tracker->inventory.current = false;
    for (size_t i = 0; i < tracker->count && result >= 0; i++) {
        struct tracked_ost *ost = &tracker->osts[i];

        ost->histogram->shape.stale_after_s = settings->load.stale_after_s;
        ost->placement = ost_inventory_find(&tracker->inventory, settings, &ost->target);
        if (!has_shape(ost, settings))
            result = renew_histogram(settings, ost) < 0 ? -1 : 1;
    }
    tracker->changed = true;
    pthread_mutex_unlock(&tracker->mutex);
    return result;
}

/* The histograms are converted, not emptied: an OST that went unknown would admit delayed jobs. */
static void place_all(struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->count; i++) {
        struct tracked_ost *ost = &tracker->osts[i];

        ost->placement = ost_inventory_find(&tracker->inventory, &tracker->settings, &ost->target);
        histogram_rescale(ost->histogram, ost->placement.capacity_bytes_per_s);
    }
    tracker->changed = true;
}

/* The OST, or NULL; `at` is where it stands or would stand. */
static struct tracked_ost *search(struct tracker *tracker, const struct target_name *target,
                                  size_t *at)
{
    size_t low = 0, high = tracker->count;

    while (low < high) {
        struct tracked_ost *ost = &tracker->osts[ *at = low + (high - low) / 2];
        int order = strcmp(target->filesystem, ost->target.filesystem);

        if (order == 0 && (order = strcmp(target->name, ost->target.name)) == 0)
            return ost;
        if (order < 0)
            high = *at;
        else
            low = *at + 1;
    }
    *at = low;
    return NULL;
}

/* NULL for a bad name, or if there is no room. */
static struct tracked_ost *obtain_ost(struct tracker *tracker, const char *name, double steady_s)
{
    struct tracked_ost added = {.last_seen_s = steady_s}, *ost;
    size_t at;

    if (!target_parse(&added.target, name))
        return NULL;
    if ((ost = search(tracker, &added.target, &at)))
        return ost;
    added.placement = ost_inventory_find(&tracker->inventory, &tracker->settings, &added.target);
    if (tracker->count == LOAD_MAX_OSTS ||
        ARRAY_RESERVE(tracker->osts, tracker->capacity, tracker->count + 1) < 0 ||
        renew_histogram(&tracker->settings, &added) < 0) {
        diag_limited(&tracker->no_room,
                     "no room for %s in the load table, which holds %d OSTs at most", name,
                     LOAD_MAX_OSTS);
        return NULL;
    }
    ost = &tracker->osts[at];
    memmove(ost + 1, ost, (tracker->count++ - at) * sizeof *ost);
    *ost = added;
    tracker->changed = true;
    return ost;
}

/* Adds the part of `interval` that lies between `from_s` and `to_s`; says where that part is. A
 * server's clock may be a little ahead, but nothing that has been reported ends after `now`. */
static bool add_part(struct tracked_ost *ost, const struct traffic_interval *interval,
                     struct clock_pair now, double *from_s, double *to_s)
{
    double length_s = (double)(interval->end_ms - interval->start_ms) / 1000;
    double end_s = now.steady_s - fmax(0, now.epoch_s - (double)interval->end_ms / 1000);
    double share;

    *from_s = fmax(*from_s, end_s - length_s);
    *to_s = fmin(*to_s, end_s);
    if (*to_s <= *from_s)
        return false;
    share = (*to_s - *from_s) / length_s;
    histogram_add(ost->histogram, *from_s, *to_s, share * (double)interval->read_bytes,
                  share * (double)interval->write_bytes);
    return true;
}

static void add_bytes(struct tracker *tracker, struct tracked_ost *ost,
                      const struct counter_sample *sample, struct clock_pair now)
{
    double offset_s = now.epoch_s - now.steady_s, from_s = ost->history_to_s, to_s = INFINITY;
    double skew_s = (double)sample->time_ms / 1000 - now.epoch_s;
    struct traffic_interval interval;

    /* Across a step of the clock, two time stamps do not say how much time has passed. */
    if (fabs(offset_s - ost->last_offset_s) > CLOCK_STEP_S)
        ost->last.count = 0;
    if (!last_samples_is_new(&ost->last, sample))
        return;
    ost->last_seen_s = now.steady_s;
    ost->skew_s = skew_s;
    if (skew_s > TRACKER_MAX_AHEAD_S)
        return;
    moving_rate_add(&ost->traffic,
                    (struct rate_reading){sample->time_ms, sample->read_bytes, sample->write_bytes},
                    SERVICE_DECAY_S, tracker->settings.history.max_gap_s, now);
    if (last_samples_extend(&ost->last, sample, tracker->settings.history.max_gap_s, &interval) &&
        add_part(ost, &interval, now, &from_s, &to_s))
        ost->sampled_from_s = fmin(ost->sampled_from_s, from_s);
    tracker->changed = true;
    ost->last_offset_s = offset_s;
}

static void add_space(struct tracker *tracker, const struct counter_sample *sample,
                      struct clock_pair now)
{
    double age_s = sample->time_ms ? fmax(0, now.epoch_s - (double)sample->time_ms / 1000) : 0;
    double read_s = now.steady_s - age_s;
    struct tracked_ost *ost;

    if (sample->total_bytes == 0 || age_s > TRACKER_REMEMBER_S)
        return;
    if ((ost = obtain_ost(tracker, sample->target, now.steady_s)) &&
        (ost->fullness == 0 || read_s >= ost->fullness_s)) {
        ost->fullness = fmax(0, 1 - (double)sample->free_bytes / (double)sample->total_bytes);
        ost->fullness_s = read_s;
        ost->last_seen_s = fmax(ost->last_seen_s, read_s);
    }
}

void tracker_sample(struct tracker *tracker, const struct counter_sample *sample,
                    struct clock_pair now)
{
    struct rate_reading service = {sample->time_ms, sample->requests, sample->service_us};
    struct tracked_ost *ost = NULL;

    pthread_mutex_lock(&tracker->mutex);
    if (sample->kind == COUNTER_METADATA)
        metadata_add(&tracker->metadata, &tracker->settings, sample, now);
    else if (sample->kind == COUNTER_SPACE)
        add_space(tracker, sample, now);
    else
        ost = obtain_ost(tracker, sample->target, now.steady_s);
    if (ost && sample->kind == COUNTER_BYTES)
        add_bytes(tracker, ost, sample, now);
    else if (ost)
        moving_rate_add(&ost->service, service, SERVICE_DECAY_S,
                        tracker->settings.history.max_gap_s, now);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_pool(struct tracker *tracker, const struct pool_record *pool)
{
    pthread_mutex_lock(&tracker->mutex);
    if (ost_inventory_set_pool(&tracker->inventory, pool))
        place_all(tracker);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_ost_health(struct tracker *tracker, const struct ost_health *health, size_t count)
{
    pthread_mutex_lock(&tracker->mutex);
    if (ost_inventory_set_health(&tracker->inventory, health, count))
        place_all(tracker);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_metadata_levels(struct tracker *tracker, const char *filesystem,
                             const struct metadata_levels *levels)
{
    pthread_mutex_lock(&tracker->mutex);
    metadata_set_levels(&tracker->metadata, filesystem, levels);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_job_sample(struct tracker *tracker, const struct job_sample *sample,
                        struct clock_pair now)
{
    pthread_mutex_lock(&tracker->mutex);
    job_entries_add(&tracker->jobs.entries, &tracker->settings.history, sample, now);
    tracker->jobs.changed = true;
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_job_census(struct tracker *tracker, const struct job_census *census,
                        struct clock_pair now)
{
    pthread_mutex_lock(&tracker->mutex);
    job_entries_census(&tracker->jobs.entries, &tracker->settings.history, census, now);
    tracker->jobs.changed = true;
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_sstat(struct tracker *tracker, struct load_job *rows, size_t count, double steady_s)
{
    pthread_mutex_lock(&tracker->mutex);
    job_load_set_sstat(&tracker->jobs, rows, count, steady_s);
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_add_history(struct tracker *tracker, const struct traffic_interval *interval,
                         struct clock_pair now)
{
    struct tracked_ost *ost;

    pthread_mutex_lock(&tracker->mutex);
    if ((ost = obtain_ost(tracker, interval->target, now.steady_s)) &&
        (double)interval->end_ms / 1000 <= now.epoch_s + TRACKER_MAX_AHEAD_S) {
        double from_s = ost->history_to_s, to_s = ost->sampled_from_s;

        if (add_part(ost, interval, now, &from_s, &to_s))
            ost->history_to_s = to_s;
        tracker->changed = true;
    }
    pthread_mutex_unlock(&tracker->mutex);
}

void tracker_expect(struct tracker *tracker, const char *target, struct clock_pair now)
{
    pthread_mutex_lock(&tracker->mutex);
    obtain_ost(tracker, target, now.steady_s);
    pthread_mutex_unlock(&tracker->mutex);
}

bool tracker_lists(struct tracker *tracker, const char *target)
{
    struct target_name name;
    size_t at;
    bool found;

    pthread_mutex_lock(&tracker->mutex);
    found = target_parse(&name, target) && search(tracker, &name, &at);
    pthread_mutex_unlock(&tracker->mutex);
    return found;
}

bool tracker_changed(struct tracker *tracker)
{
    bool changed;

    pthread_mutex_lock(&tracker->mutex);
    changed = tracker->changed;
    pthread_mutex_unlock(&tracker->mutex);
    return changed;
}

static void forget_retired(struct tracker *tracker, double steady_s)
{
    for (size_t i = tracker->count; i-- > 0;) {
        struct tracked_ost *ost = &tracker->osts[i];

        if (steady_s - ost->last_seen_s <= TRACKER_REMEMBER_S)
            continue;
        free(ost->histogram);
        memmove(ost, ost + 1, (--tracker->count - i) * sizeof *ost);
    }
}

static void fill_conditions(const struct tracker *tracker, struct load_view *view, double steady_s)
{
    const struct load_settings *load = &tracker->settings.load;

    for (size_t i = 0; i < view->count; i++) {
        const struct tracked_ost *ost = &tracker->osts[i];
        struct load_condition *condition = &view->osts[i].condition;

        condition->straggler = ost->placement.straggler;
        if (steady_s - ost->fullness_s <= TRACKER_REMEMBER_S)
            condition->fullness = ost->fullness;
        condition->nearly_full = condition->fullness >= load->nearly_full;
    }
    slowness_fill(tracker->osts, view, steady_s);
    for (size_t i = 0; i < view->count; i++)
        view->osts[i].condition.slow = view->osts[i].condition.slowness >= load->slow_factor;
}

static int fill_view(struct tracker *tracker, struct load_view *view, double steady_s)
{
    const struct load_settings *load = &tracker->settings.load;

    view->bands = load->bands;
    view->span_s = load->window_s * load->windows;
    view->stale_after_s = load->stale_after_s;
    view->recent_s = histogram_recent_s(load);
    view->count = tracker->count;
    for (size_t i = 0; i < tracker->count; i++) {
        TEXT_COPY(view->osts[i].name, tracker->osts[i].target.name);
        TEXT_COPY(view->osts[i].filesystem, tracker->osts[i].target.filesystem);
        histogram_summarize(tracker->osts[i].histogram, steady_s, &view->osts[i]);
        TEXT_COPY(view->osts[i].pool, tracker->osts[i].placement.pool);
        view->osts[i].capacity_origin = tracker->osts[i].placement.origin;
    }
    fill_conditions(tracker, view, steady_s);
    metadata_fill(&tracker->metadata, &tracker->settings, view, steady_s);
    tracker->changed = false;
    return job_load_fill(&tracker->jobs, &tracker->settings, view, steady_s);
}

struct load_view *tracker_view(struct tracker *tracker, double steady_s)
{
    struct load_view *view = calloc(1, sizeof *view);

    pthread_mutex_lock(&tracker->mutex);
    forget_retired(tracker, steady_s);
    if (!view || !(view->osts = calloc(tracker->count + 1, sizeof *view->osts)) ||
        !(view->filesystems = calloc(LOAD_MAX_FILESYSTEMS, sizeof *view->filesystems)) ||
        fill_view(tracker, view, steady_s) < 0) {
        load_view_destroy(view);
        view = NULL;
    }
    pthread_mutex_unlock(&tracker->mutex);
    return view;
}

double tracker_skew_s(struct tracker *tracker, double steady_s, char target[TARGET_NAME_SIZE])
{
    double worst_s = 0;

    pthread_mutex_lock(&tracker->mutex);
    for (size_t i = 0; i < tracker->count; i++) {
        struct tracked_ost *ost = &tracker->osts[i];

        if (steady_s - ost->last_seen_s < BACKLOG_PAUSE_S)
            continue;
        if (fabs(ost->skew_s) > fmax(TRACKER_SKEW_S, fabs(worst_s))) {
            worst_s = ost->skew_s;
            text_copy(target, TARGET_NAME_SIZE, ost->target.name);
        }
        ost->skew_s = 0;
    }
    pthread_mutex_unlock(&tracker->mutex);
    return worst_s;
}
