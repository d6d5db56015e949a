/* A file system's metadata rates, minute by minute, and what they show. */
#include "knowledgebase/metadata_levels.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "knowledgebase/target_stats.h"

#define MS_PER_MINUTE 60000
#define USUAL_LEAST_MINUTES 10
/* Five times next to nothing is no storm: any metadata server sustains this rate. */
#define LEAST_STORM_OPS_PER_S 10000
/* Operations queue when they take this many times as long as at lower rates. Slow kinds, such as
 * unlink, do that on an idle server too, so several threads must also be busy on average. */
#define QUEUED_FACTOR 3
#define QUEUED_THREADS 4
#define QUEUED_LEAST_MINUTES 5

struct minute_walk {
    kb_minutes_fn *visit;
    void *arg;
    int64_t first_minute;
    char filesystem[FILESYSTEM_NAME_SIZE]; /* empty before the first */
    struct metadata_minute *minutes;
    size_t count;
};

static int end_filesystem(struct minute_walk *walk, struct error *err)
{
    if (*walk->filesystem &&
        walk->visit(walk->arg, walk->filesystem, walk->minutes, walk->count, err) < 0)
        return -1;
    for (size_t i = 0; i < walk->count; i++)
        walk->minutes[i] = (struct metadata_minute){NAN, 0};
    return 0;
}

static int add_interval(void *arg, const struct service_interval *interval, struct error *err)
{
    struct minute_walk *walk = arg;
    double start = (double)interval->start_ms / MS_PER_MINUTE - (double)walk->first_minute;
    double end = (double)interval->end_ms / MS_PER_MINUTE - (double)walk->first_minute;
    struct target_name mdt;

    if (!target_parse_mdt(&mdt, interval->target))
        return 0;
    if (strcmp(mdt.filesystem, walk->filesystem) != 0 && end_filesystem(walk, err) < 0)
        return -1;
    TEXT_COPY(walk->filesystem, mdt.filesystem);
    for (size_t i = (size_t)fmax(0, start); i < walk->count && (double)i < end; i++) {
        struct metadata_minute *minute = &walk->minutes[i];
        double per_s = (fmin(end, (double)i + 1) - fmax(start, (double)i)) / (end - start) / 60;

        minute->ops_per_s = fmax(0, minute->ops_per_s) + (double)interval->requests * per_s;
        minute->busy_threads += (double)interval->service_us / 1e6 * per_s;
    }
    return 0;
}

int kb_metadata_minutes(struct kb *kb, const char *filesystem, int64_t first_minute, size_t count,
                        kb_minutes_fn *visit, void *arg, struct error *err)
{
    struct kb_traffic_filter filter = {
        .filesystem = filesystem,
        .from_ms = first_minute * MS_PER_MINUTE,
        .to_ms = (first_minute + (int64_t)count) * MS_PER_MINUTE,
    };
    struct minute_walk walk = {visit, arg, first_minute, .count = count};
    int status;

    if (!(walk.minutes = calloc(count + 1, sizeof *walk.minutes)))
        return error_no_memory(err);
    if ((status = kb_metadata_each(kb, &filter, add_interval, &walk, err)) == 0)
        status = end_filesystem(&walk, err);
    free(walk.minutes);
    return status;
}

static double usual_rate(const struct metadata_minute *minutes, size_t count, double *scratch)
{
    size_t known = 0;

    for (size_t i = count > METADATA_USUAL_MINUTES ? count - METADATA_USUAL_MINUTES : 0; i < count;
         i++)
        if (!isnan(minutes[i].ops_per_s))
            scratch[known++] = minutes[i].ops_per_s;
    return known >= USUAL_LEAST_MINUTES ? gsl_stats_median(scratch, 1, known) : NAN;
}

static double service_s(const struct metadata_minute *minute)
{
    return minute->busy_threads / minute->ops_per_s;
}

static int busiest_first(const void *left, const void *right)
{
    const struct metadata_minute *a = left, *b = right;

    return (a->ops_per_s < b->ops_per_s) - (a->ops_per_s > b->ops_per_s);
}

static int fastest_first(const void *left, const void *right)
{
    return (service_s(left) > service_s(right)) - (service_s(left) < service_s(right));
}

/* The median service time over the operations, not over the minutes: an idle server's few say
 * little. Reorders the minutes. */
static double median_service_s(struct metadata_minute *minutes, size_t count)
{
    double left = 0;
    size_t at = 0;

    for (size_t i = 0; i < count; i++)
        left += minutes[i].ops_per_s / 2;
    qsort(minutes, count, sizeof *minutes, fastest_first);
    while (at + 1 < count && (left -= minutes[at].ops_per_s) > 0)
        at++;
    return service_s(&minutes[at]);
}

/* Splits the minutes at the rate above which those that queue outnumber the others most. A stall at
 * a low rate is outnumbered. The result is the lower quartile of the rates above the split, so that
 * no single minute sets it. `timed` has only minutes with service times. */
static double learned_rate(struct metadata_minute *timed, size_t count)
{
    size_t busy = QUEUED_LEAST_MINUTES, split = 0;
    long lead = 0, best_lead = QUEUED_LEAST_MINUTES - 1;
    double unloaded_s;

    if (count < QUEUED_LEAST_MINUTES + USUAL_LEAST_MINUTES)
        return NAN;
    qsort(timed, count, sizeof *timed, busiest_first);
    while (busy < count && timed[busy].ops_per_s > timed[QUEUED_LEAST_MINUTES - 1].ops_per_s / 2)
        busy++;
    if (count - busy < USUAL_LEAST_MINUTES)
        return NAN;
    unloaded_s = median_service_s(timed + busy, count - busy);
    qsort(timed + busy, count - busy, sizeof *timed, busiest_first);
    for (size_t i = 0; i < count; i++) {
        bool queued = service_s(&timed[i]) >= QUEUED_FACTOR * unloaded_s &&
                      timed[i].busy_threads >= QUEUED_THREADS;

        if ((lead += queued ? 1 : -1) > best_lead) {
            best_lead = lead;
            split = i + 1;
        }
    }
    return split > 0 ? timed[(split - 1) * 3 / 4].ops_per_s : NAN;
}

struct metadata_levels metadata_levels_of(const struct metadata_minute *minutes, size_t count)
{
    struct metadata_levels levels = {NAN, NAN, 0};
    struct metadata_minute *timed = calloc(count + 1, sizeof *timed);
    double *rates = calloc(count + 1, sizeof *rates);
    size_t timed_count = 0;

    for (size_t i = 0; timed && i < count; i++) {
        levels.known_minutes += !isnan(minutes[i].ops_per_s);
        if (minutes[i].ops_per_s > 0 && minutes[i].busy_threads > 0)
            timed[timed_count++] = minutes[i];
    }
    if (timed && rates) {
        levels.usual_ops_per_s = usual_rate(minutes, count, rates);
        levels.learned_ops_per_s = learned_rate(timed, timed_count);
    }
    free(timed);
    free(rates);
    return levels;
}

struct metadata_capacity metadata_capacity_of(const struct settings *settings,
                                              const char *filesystem,
                                              const struct metadata_levels *levels)
{
    const struct filesystem_settings *given = settings_filesystem(settings, filesystem);
    double storm = given ? given->metadata_storm_ops_per_s : 0;
    double rate = given ? given->metadata_capacity_ops_per_s : 0;

    if (rate > 0 || storm > 0)
        return (struct metadata_capacity){rate > 0 ? rate : storm, CAPACITY_CONFIGURED,
                                          storm > 0 ? storm : rate};
    if (!isnan(rate = levels->learned_ops_per_s))
        return (struct metadata_capacity){rate, CAPACITY_LEARNED, rate};
    rate = isnan(levels->usual_ops_per_s)
               ? 0
               : fmax(LEAST_STORM_OPS_PER_S, settings->load.storm_factor * levels->usual_ops_per_s);
    return (struct metadata_capacity){rate, CAPACITY_ASSUMED, rate};
}
