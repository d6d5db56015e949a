/* Each OST against its peers: the others of its file system and pool. */
#include "analysis/storage/straggler_evidence.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/storage/ost_times.h"
#include "common/array.h"
#include "common/order.h"
#include "common/text.h"
#include "knowledgebase/probes.h"
#include "knowledgebase/target_stats.h"

#define DAY_S 86400.0
#define HOUR_S 3600.0
#define MAX_DAYS 30
#define MIN_PEERS 3  /* with the OST itself */
#define MIN_BURSTS 3 /* in a day */
#define MIN_REQUESTS 1000

/* One measurement of an OST. Those of the same kind, day and peers are comparable. */
struct ost_measure {
    double day;
    char peers[FILESYSTEM_NAME_SIZE + POOL_NAME_SIZE + 1];
    char target[TARGET_NAME_SIZE];
    uint64_t kind;
    double time_s, seconds;
    double requests; /* that the seconds are the mean of */
    double usual_seconds;
    double slowness; /* 0 without enough peers */
};

struct ost_measures {
    const struct straggler_query *evidence;
    struct ost_measure *items;
    size_t count, capacity;
};

static struct ost_measure *add_measure(struct ost_measures *measures, const char *name,
                                       double time_s, struct error *err)
{
    const struct straggler_query *evidence = measures->evidence;
    struct target_name target = {0};
    struct ost_measure *measure;

    if (ARRAY_RESERVE(measures->items, measures->capacity, measures->count + 1) < 0) {
        error_format(err, "out of memory");
        return NULL;
    }
    target_parse(&target, name);
    measure = &measures->items[measures->count++];
    *measure = (struct ost_measure){.day = floor(time_s / DAY_S), .time_s = time_s};
    snprintf(measure->peers, sizeof measure->peers, "%s.%s", target.filesystem,
             ost_inventory_find(evidence->inventory, evidence->settings, &target).pool);
    TEXT_COPY(measure->target, name);
    return measure;
}

static int by_peers(const void *a, const void *b)
{
    const struct ost_measure *left = a, *right = b;
    int order = strcmp(left->peers, right->peers);

    return 4 * COMPARE(left->day, right->day) + 2 * COMPARE(order, 0) +
           COMPARE(left->kind, right->kind);
}

static int by_target(const void *a, const void *b)
{
    const struct ost_measure *left = a, *right = b;

    return left->day != right->day ? COMPARE(left->day, right->day)
                                   : strcmp(left->target, right->target);
}

static int by_peers_then_target(const void *a, const void *b)
{
    return by_peers(a, b) ? by_peers(a, b) : by_target(a, b);
}

static int by_target_then_slowness(const void *a, const void *b)
{
    const struct ost_measure *left = a, *right = b;

    return by_target(a, b) ? by_target(a, b) : COMPARE(left->slowness, right->slowness);
}

static size_t run_length(const struct ost_measures *measures, size_t first,
                         int (*order)(const void *, const void *))
{
    size_t end = first + 1;

    while (end < measures->count && order(&measures->items[first], &measures->items[end]) == 0)
        end++;
    return end - first;
}

/* Returns whether any of the group is slow. */
static bool compare_with_usual(struct ost_measure *group, size_t count, double *spare)
{
    size_t targets = 1;
    double usual_seconds;
    bool slow = false;

    for (size_t i = 0; i < count; i++) {
        spare[i] = group[i].seconds;
        targets += i > 0 && by_target(&group[i - 1], &group[i]) != 0;
    }
    usual_seconds = targets >= MIN_PEERS ? gsl_stats_median(spare, 1, count) : 0;
    for (size_t i = 0; i < count && usual_seconds > 0; i++) {
        group[i].usual_seconds = usual_seconds;
        group[i].slowness = group[i].seconds / usual_seconds;
        slow |= group[i].slowness >= STRAGGLER_SLOWNESS;
    }
    return slow;
}

static int by_name(const void *name, const void *target)
{
    return strcmp(name, ((const struct target_name *)target)->name);
}

/* Each OST's service time for one byte that day; 0 where its bytes are not known. */
static int time_bytes(struct kb *kb, const struct ost_measure *group, size_t count, double *byte_s,
                      struct error *err)
{
    /* Bounds take in the hour on either side. */
    int64_t from_ms = (int64_t)(1000 * (group->day * DAY_S + HOUR_S));
    int64_t to_ms = from_ms + (int64_t)(1000 * (DAY_S - 2 * HOUR_S));
    struct target_name first = {0}, *targets = NULL;
    struct traffic_limit *bounds = NULL;
    size_t named = 0, bounded = 0;
    int status;

    target_parse(&first, group->target);
    status = kb_targets(kb, first.filesystem, &targets, &named, err);
    if (status == 0)
        status = kb_traffic_limits(kb, first.filesystem, from_ms, to_ms, &bounds, &bounded, err);
    for (size_t i = 0; status == 0 && i < count; i++) {
        const struct target_name *target =
            named > 0 && named == bounded
                ? bsearch(group[i].target, targets, named, sizeof *targets, by_name)
                : NULL;
        double bytes = target ? bounds[target - targets].bytes : 0;

        byte_s[i] = bytes > 0 ? group[i].seconds * group[i].requests / bytes : 0;
    }
    free(targets);
    free(bounds);
    return status;
}

/* Large requests take long on any OST. One that is slow also takes long for each byte, so the
 * smaller ratio counts. `spare` has room for twice the group. */
static int allow_for_sizes(struct kb *kb, struct ost_measure *group, size_t count, double *spare,
                           struct error *err)
{
    double *byte_s = spare + count, usual_s;
    size_t known = 0;

    if (time_bytes(kb, group, count, byte_s, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (byte_s[i] > 0)
            spare[known++] = byte_s[i];
    if (known < MIN_PEERS)
        return 0;
    usual_s = gsl_stats_median(spare, 1, known);
    for (size_t i = 0; i < count; i++)
        if (byte_s[i] > 0)
            group[i].slowness = fmin(group[i].slowness, byte_s[i] / usual_s);
    return 0;
}

static int find_slowness(struct ost_measures *measures, enum straggler_source source,
                         struct error *err)
{
    double *spare = calloc(2 * measures->count, sizeof *spare);
    int status = spare ? 0 : error_no_memory(err);

    qsort(measures->items, measures->count, sizeof *measures->items, by_peers_then_target);
    for (size_t first = 0, n; status == 0 && first < measures->count; first += n) {
        struct ost_measure *group = measures->items + first;

        n = run_length(measures, first, by_peers);
        if (compare_with_usual(group, n, spare) && source == STRAGGLER_SERVICE)
            status = allow_for_sizes(measures->evidence->kb, group, n, spare, err);
    }
    free(spare);
    return status;
}

/* An OST's day is its median measure, so that a passing load does not count. */
static int observe_days(struct ost_measures *measures, enum straggler_source source, size_t least,
                        struct error *err)
{
    const struct straggler_query *evidence = measures->evidence;

    if (measures->count == 0)
        return 0;
    if (find_slowness(measures, source, err) < 0)
        return -1;
    qsort(measures->items, measures->count, sizeof *measures->items, by_target_then_slowness);
    for (size_t first = 0, n; first < measures->count; first += n) {
        const struct ost_measure *middle;
        struct ost_observation seen;

        n = run_length(measures, first, by_target);
        middle = &measures->items[first + (n - 1) / 2];
        seen =
            (struct ost_observation){middle->target,       source,
                                     middle->time_s,       middle->slowness >= STRAGGLER_SLOWNESS,
                                     middle->slowness,     middle->seconds,
                                     middle->usual_seconds};
        if (n >= least && seen.slowness > 0 && evidence->observe(evidence->arg, &seen, err) < 0)
            return -1;
    }
    return 0;
}

static int note_newest(void *arg, const struct probe_sample *sample, struct error *err)
{
    (void)err;
    *(double *)arg = sample->time_s;
    return 0;
}

/* Reads may come from a cache, so only writes count. */
static int take_probe(void *arg, const struct probe_sample *sample, struct error *err)
{
    struct ost_measure *measure;

    if (sample->read)
        return 0;
    if (!(measure = add_measure(arg, sample->target, sample->time_s, err)))
        return -1;
    measure->kind = sample->bytes << 16 | (uint64_t)sample->concurrency << 1 | sample->shared;
    measure->seconds = sample->seconds;
    return 0;
}

static double first_day_s(const struct straggler_query *evidence, double newest_s)
{
    return fmax(evidence->from_s, (floor(newest_s / DAY_S) - MAX_DAYS + 1) * DAY_S);
}

int evidence_of_probes(const struct straggler_query *evidence, struct error *err)
{
    struct ost_measures measures = {.evidence = evidence};
    double newest_s = 0;
    int status =
        kb_probes_each(evidence->kb, evidence->from_s, evidence->to_s, note_newest, &newest_s, err);

    if (status == 0)
        status = kb_probes_each(evidence->kb, first_day_s(evidence, newest_s), evidence->to_s,
                                take_probe, &measures, err);
    if (status == 0)
        status = observe_days(&measures, STRAGGLER_PROBE, MIN_BURSTS, err);
    free(measures.items);
    return status;
}

/* The intervals come target by target, so a day's sum is always the last measure. */
static int take_service(void *arg, const struct service_interval *interval, struct error *err)
{
    struct ost_measures *measures = arg;
    struct ost_measure *day = measures->count ? &measures->items[measures->count - 1] : NULL;
    double time_s = (double)interval->end_ms / 1000;

    if (interval->requests == 0)
        return 0;
    if ((!day || day->day != floor(time_s / DAY_S) || strcmp(day->target, interval->target) != 0) &&
        !(day = add_measure(measures, interval->target, time_s, err)))
        return -1;
    day->seconds = (day->seconds * day->requests + (double)interval->service_us / 1e6) /
                   (day->requests + (double)interval->requests);
    day->requests += (double)interval->requests;
    day->time_s = time_s;
    return 0;
}

static int newest_traffic_s(const struct straggler_query *evidence, double *newest_s,
                            struct error *err)
{
    struct kb_filesystem *filesystems = NULL;
    size_t count = 0;
    int status = kb_filesystems(evidence->kb, &filesystems, &count, err);

    for (size_t i = 0; status == 0 && i < count; i++)
        *newest_s = fmax(*newest_s, (double)filesystems[i].last_ms / 1000);
    if (evidence->to_s > 0)
        *newest_s = fmin(*newest_s, evidence->to_s);
    free(filesystems);
    return status;
}

int evidence_of_service(const struct straggler_query *evidence, struct error *err)
{
    struct ost_measures measures = {.evidence = evidence};
    double newest_s = 0;
    int status = newest_traffic_s(evidence, &newest_s, err);
    struct kb_traffic_filter filter = {.from_ms = (int64_t)(first_day_s(evidence, newest_s) * 1000),
                                       .to_ms = (int64_t)(evidence->to_s * 1000)};
    size_t kept = 0;

    if (status == 0)
        status = kb_service_each(evidence->kb, &filter, take_service, &measures, err);
    for (size_t i = 0; i < measures.count; i++)
        if (measures.items[i].requests >= MIN_REQUESTS)
            measures.items[kept++] = measures.items[i];
    measures.count = kept;
    if (status == 0)
        status = observe_days(&measures, STRAGGLER_SERVICE, 1, err);
    free(measures.items);
    return status;
}

static int observe_log(const struct straggler_query *evidence, const struct darshan_summary *log,
                       struct error *err)
{
    char filesystem[FILESYSTEM_NAME_SIZE];
    struct target_name target;
    struct ost_times times;
    int status = ost_times_measure(&times, evidence->kb, log, err);

    if (status == 0 && times.count > 0)
        status =
            kb_darshan_filesystem(evidence->kb, evidence->settings, times.mount, filesystem, err);
    for (size_t i = 0; status == 0 && i < times.count; i++) {
        const struct ost_time *ost = &times.osts[i];
        struct ost_observation seen = {target.name,    STRAGGLER_DARSHAN, log->end_s,
                                       ost->straggles, ost->slowness,     ost->mean_s,
                                       times.median_s};

        target_of_ost(&target, filesystem, (int)ost->index);
        status = evidence->observe(evidence->arg, &seen, err);
    }
    free(times.osts);
    return status;
}

int evidence_of_darshan(const struct straggler_query *evidence, struct error *err)
{
    struct darshan_summary *logs;
    size_t count;
    int status =
        kb_darshan_logs(evidence->kb, NULL, evidence->from_s,
                        evidence->to_s > 0 ? evidence->to_s : INFINITY, &logs, &count, err);

    for (size_t i = 0; status == 0 && i < count; i++)
        status = observe_log(evidence, &logs[i], err);
    free(logs);
    return status;
}
