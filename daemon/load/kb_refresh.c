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
#define SHORT_HISTORY_INTERVALS 1440 /* a history so short changes fast, and is cheap to read */
#define MS_PER_MINUTE 60000

static int take_ost_health(struct kb *kb, struct tracker *tracker, struct error *err)
{
    struct ost_health *health;
    size_t count;
    int status = kb_ost_health(kb, &health, &count, err);

    if (status == 0)
        tracker_ost_health(tracker, health, count);
    free(health);
    return status;
}

struct pool_members {
    struct tracker *tracker;
    char filesystem[TARGET_NAME_SIZE];
    char name[TARGET_NAME_SIZE];
    char **targets;
    size_t count, capacity;
};

static void end_pool(struct pool_members *pool, bool complete)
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
    struct pool_members *pool = arg;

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
    struct pool_members pool = {.tracker = tracker};
    int status = kb_pools_each(kb, take_member, &pool, err);

    end_pool(&pool, status == 0);
    free(pool.targets);
    return status;
}

struct refresh_pass {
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
    struct refresh_pass *pass = arg;

    (void)err;
    tracker_sample(pass->tracker, sample, pass->now);
    return 0;
}

static void end_filesystem(struct refresh_pass *pass)
{
    size_t count = 0;

    for (int i = 0; i < USUAL_MINUTES; i++)
        if (pass->known[i])
            pass->operations[count++] = pass->operations[i];
    if (count >= LEAST_MINUTES)
        tracker_usual_metadata(pass->tracker, pass->filesystem,
                               gsl_stats_median(pass->operations, 1, count) / 60);
    memset(pass->known, 0, sizeof pass->known);
    memset(pass->operations, 0, sizeof pass->operations);
}

static int take_operations(void *arg, const struct service_interval *interval, struct error *err)
{
    struct refresh_pass *pass = arg;
    double start = (double)interval->start_ms / MS_PER_MINUTE - (double)pass->first_minute;
    double end = (double)interval->end_ms / MS_PER_MINUTE - (double)pass->first_minute;
    struct target_name mdt;

    (void)err;
    if (!target_parse_mdt(&mdt, interval->target))
        return 0;
    if (strcmp(mdt.filesystem, pass->filesystem) != 0)
        end_filesystem(pass);
    TEXT_COPY(pass->filesystem, mdt.filesystem);
    pass->intervals++;
    for (int i = (int)fmax(0, start); i < USUAL_MINUTES && i < end; i++) {
        pass->known[i] = true;
        pass->operations[i] +=
            (double)interval->requests * (fmin(end, i + 1) - fmax(start, i)) / (end - start);
    }
    return 0;
}

static int take_usual(struct kb_refresh *refresh, struct kb *kb, struct refresh_pass *pass,
                      struct error *err)
{
    struct kb_traffic_filter filter = {0};

    if (pass->now.steady_s < refresh->usual_due_s)
        return 0;
    pass->first_minute = (int64_t)(pass->now.epoch_s / 60) - USUAL_MINUTES;
    filter.from_ms = pass->first_minute * MS_PER_MINUTE;
    if (kb_metadata_each(kb, &filter, take_operations, pass, err) < 0)
        return -1;
    end_filesystem(pass);
    if (pass->intervals > SHORT_HISTORY_INTERVALS)
        refresh->usual_due_s = pass->now.steady_s + USUAL_EVERY_S;
    return 0;
}

int kb_refresh_run(struct kb_refresh *refresh, struct kb *kb, struct tracker *tracker,
                   struct clock_pair now, struct error *err)
{
    double from_s =
        fmax(refresh->space_epoch_s - SPACE_OVERLAP_S, now.epoch_s - TRACKER_REMEMBER_S);
    struct kb_traffic_filter recent = {.from_ms = (int64_t)(from_s * 1000)};
    struct refresh_pass *pass = calloc(1, sizeof *pass);
    int status = -1;

    if (!pass)
        return error_no_memory(err);
    pass->tracker = tracker;
    pass->now = now;
    if (take_ost_health(kb, tracker, err) == 0 && take_pools(kb, tracker, err) == 0 &&
        kb_space_each(kb, &recent, take_space, pass, err) == 0) {
        refresh->space_epoch_s = now.epoch_s;
        status = take_usual(refresh, kb, pass, err);
    }
    free(pass);
    return status;
}
