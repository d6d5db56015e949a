/* Reads the knowledge base for the tracker. */
#include "daemon/load/kb_refresh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/target_stats.h"

#define SPACE_OVERLAP_S 600 /* for what is imported a little after it was read */
#define LEVELS_EVERY_S 3600
#define SHORT_HISTORY_MINUTES 1440 /* a history so short changes fast, and is cheap to read */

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
    size_t known_minutes;
};

static int take_space(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct refresh_pass *pass = arg;

    (void)err;
    tracker_sample(pass->tracker, sample, pass->now);
    return 0;
}

static int take_minutes(void *arg, const char *filesystem, const struct metadata_minute *minutes,
                        size_t count, struct error *err)
{
    struct metadata_levels levels = metadata_levels_of(minutes, count);
    struct refresh_pass *pass = arg;

    (void)err;
    tracker_metadata_levels(pass->tracker, filesystem, &levels);
    pass->known_minutes += levels.known_minutes;
    return 0;
}

int kb_refresh_run(struct kb_refresh *refresh, struct kb *kb, struct tracker *tracker,
                   struct clock_pair now, struct error *err)
{
    double from_s =
        fmax(refresh->space_epoch_s - SPACE_OVERLAP_S, now.epoch_s - TRACKER_REMEMBER_S);
    struct kb_traffic_filter recent = {.from_ms = (int64_t)(from_s * 1000)};
    struct refresh_pass pass = {.tracker = tracker, .now = now};

    if (take_ost_health(kb, tracker, err) < 0 || take_pools(kb, tracker, err) < 0 ||
        kb_space_each(kb, &recent, take_space, &pass, err) < 0)
        return -1;
    refresh->space_epoch_s = now.epoch_s;
    if (now.steady_s < refresh->levels_due_s)
        return 0;
    if (kb_metadata_minutes(kb, NULL, (int64_t)(now.epoch_s / 60) - METADATA_LEARNING_MINUTES,
                            METADATA_LEARNING_MINUTES, take_minutes, &pass, err) < 0)
        return -1;
    if (pass.known_minutes > SHORT_HISTORY_MINUTES)
        refresh->levels_due_s = now.steady_s + LEVELS_EVERY_S;
    return 0;
}
