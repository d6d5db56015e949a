/* Reads the knowledge base for the tracker. */
#include "daemon/load/kb_refresh.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/target_stats.h"

#define SPACE_OVERLAP_S 600 /* for what is imported a little after it was read */
/* The usual rate is the median of the last week's minutes, once there are enough of them. */
#define USUAL_MINUTES (7 * 24 * 60)
#define LEAST_MINUTES 10
#define USUAL_EVERY_S 3600
#define YOUNG_INTERVALS 1440 /* a history so short changes fast, and is cheap to read */
#define MS_PER_MINUTE 60000

static int take_findings(struct kb *kb, struct tracker *tracker, struct error *err)
{
    struct finding *findings;
    size_t count;
    int status = kb_ost_health(kb, &findings, &count, err);

    if (status == 0)
        tracker_findings(tracker, findings, count);
    free(findings);
    return status;
}

struct gathered_pool {
    struct tracker *tracker;
    char filesystem[TARGET_NAME_SIZE];
    char name[TARGET_NAME_SIZE];
    char **targets;
    size_t count, capacity;
};

static void end_pool(struct gathered_pool *pool, bool complete)
{
    struct pool_record record = {pool->filesystem, pool->name, (const char *const *)pool->targets,
                                 pool->count};

    if (complete && pool->count > 0)
        tracker_pool(pool->tracker, &record);
    while (pool->count > 0)
        free(pool->targets[--pool->count]);
}

static int take_member(void *arg, const struct pool_member *member, struct error *err)
{
    struct gathered_pool *pool = arg;

    if (strcmp(pool->filesystem, member->filesystem) != 0 || strcmp(pool->name, member->pool) != 0)
        end_pool(pool, true);
    TEXT_COPY(pool->filesystem, member->filesystem);
    TEXT_COPY(pool->name, member->pool);
    if (ARRAY_RESERVE(pool->targets, pool->capacity, pool->count + 1) < 0 ||
        !(pool->targets[pool->count] = strdup(member->target)))
        return error_no_memory(err);
    pool->count++;
    return 0;
}

static int take_pools(struct kb *kb, struct tracker *tracker, struct error *err)
{
    struct gathered_pool pool = {.tracker = tracker};
    int status = kb_pools_each(kb, take_member, &pool, err);

    end_pool(&pool, status == 0);
    free(pool.targets);
    return status;
}

struct visit {
    struct tracker *tracker;
    struct clock_pair now;
    /* For the usual rate, of one file system at a time: */
    char filesystem[FILESYSTEM_NAME_SIZE];
    int64_t first_minute;
    size_t intervals;
    bool known[USUAL_MINUTES];
    double operations[USUAL_MINUTES];
};

static int take_space(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct visit *visit = arg;

    (void)err;
    tracker_sample(visit->tracker, sample, visit->now);
    return 0;
}

static void end_filesystem(struct visit *visit)
{
    size_t count = 0;

    for (int i = 0; i < USUAL_MINUTES; i++)
        if (visit->known[i])
            visit->operations[count++] = visit->operations[i];
    if (count >= LEAST_MINUTES)
        tracker_usual_metadata(visit->tracker, visit->filesystem,
                               gsl_stats_median(visit->operations, 1, count) / 60);
    memset(visit->known, 0, sizeof visit->known);
    memset(visit->operations, 0, sizeof visit->operations);
}

static int take_operations(void *arg, const struct service_interval *interval, struct error *err)
{
    struct visit *visit = arg;
    double start = (double)interval->start_ms / MS_PER_MINUTE - (double)visit->first_minute;
    double end = (double)interval->end_ms / MS_PER_MINUTE - (double)visit->first_minute;
    struct target_name mdt;

    (void)err;
    if (!target_parse_mdt(&mdt, interval->target))
        return 0;
    if (strcmp(mdt.filesystem, visit->filesystem) != 0)
        end_filesystem(visit);
    TEXT_COPY(visit->filesystem, mdt.filesystem);
    visit->intervals++;
    for (int i = (int)fmax(0, start); i < USUAL_MINUTES && i < end; i++) {
        visit->known[i] = true;
        visit->operations[i] +=
            (double)interval->requests * (fmin(end, i + 1) - fmax(start, i)) / (end - start);
    }
    return 0;
}

static int take_usual(struct survey *survey, struct kb *kb, struct visit *visit, struct error *err)
{
    struct kb_traffic_filter filter = {0};

    if (visit->now.steady_s < survey->usual_due_s)
        return 0;
    visit->first_minute = (int64_t)(visit->now.epoch_s / 60) - USUAL_MINUTES;
    filter.from_ms = visit->first_minute * MS_PER_MINUTE;
    if (kb_metadata_each(kb, &filter, take_operations, visit, err) < 0)
        return -1;
    end_filesystem(visit);
    if (visit->intervals > YOUNG_INTERVALS)
        survey->usual_due_s = visit->now.steady_s + USUAL_EVERY_S;
    return 0;
}

int survey_take(struct survey *survey, struct kb *kb, struct tracker *tracker,
                struct clock_pair now, struct error *err)
{
    double from_s = fmax(survey->space_epoch_s - SPACE_OVERLAP_S, now.epoch_s - TRACKER_REMEMBER_S);
    struct kb_traffic_filter recent = {.from_ms = (int64_t)(from_s * 1000)};
    struct visit *visit = calloc(1, sizeof *visit);
    int status = -1;

    if (!visit)
        return error_no_memory(err);
    visit->tracker = tracker;
    visit->now = now;
    if (take_findings(kb, tracker, err) == 0 && take_pools(kb, tracker, err) == 0 &&
        kb_space_each(kb, &recent, take_space, visit, err) == 0) {
        survey->space_epoch_s = now.epoch_s;
        status = take_usual(survey, kb, visit, err);
    }
    free(visit);
    return status;
}
