/* Sums up a pool's OSTs and the jobs that use them. */
#include "policy/pool_load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "policy/pending.h"

/* The jobs' side changes with every start and end, and otherwise drifts over minutes. */
#define JOBS_LIFE_S 1.0
/* For an OST that is known to be slow, but not by how much. */
#define ASSUMED_SLOWNESS 2.0
/* An OST's steady load is the band that it stays in or above for all but this share of time. */
#define QUIET_SHARE 0.1

static bool in_pool(const struct pool_load *pool, const struct load_ost *ost)
{
    return pool->whole || strcmp(ost->pool, pool->name) == 0;
}

/* Lustre steers new files away from nearly full OSTs, unless there are no others. */
static bool gets_files(const struct pool_load *pool, const struct load_ost *ost)
{
    return in_pool(pool, ost) && !(ost->condition.nearly_full && pool->full_osts > 0);
}

static void count_osts(struct pool_load *pool, const struct fs_load *fs)
{
    size_t members = 0;

    for (size_t i = 0; *pool->name && i < fs->count; i++)
        members += in_pool(pool, &fs->osts[i]);
    pool->whole = members == 0;
    if (pool->whole)
        members = fs->count;
    for (size_t i = 0; i < fs->count; i++)
        pool->full_osts += in_pool(pool, &fs->osts[i]) && fs->osts[i].condition.nearly_full;
    if (pool->full_osts == members)
        pool->full_osts = 0;
    pool->osts = members - pool->full_osts;
}

static double slowness_of(const struct load_ost *ost)
{
    const struct load_condition *condition = &ost->condition;

    if (!condition->slow && !condition->straggler)
        return 1;
    return condition->slowness > 1 ? condition->slowness : ASSUMED_SLOWNESS;
}

/* Splits an OST's load into a floor and the bursts above it, and adds both to the pool's sums. */
static void add_shape(struct pool_load *pool, const struct load_ost *ost, int bands, double load)
{
    double quiet = 0, above = 0, squares = 0, steady;
    int floor_band = 0;

    while (floor_band < bands - 1 && (quiet += ost->band_share[floor_band]) < QUIET_SHARE)
        floor_band++;
    for (int band = floor_band + 1; band < bands; band++) {
        double height = (double)(band - floor_band) / bands;

        above += ost->band_share[band] * height;
        squares += ost->band_share[band] * height * height;
    }
    steady = fmax(0, load - above);
    pool->steady_load += steady;
    if (above > 0)
        pool->burst_rate += (load - steady) * squares / above;
}

/* A slow OST is as busy as a sound one would be with that many times the traffic. */
static void add_ost(struct pool_load *pool, const struct load_ost *ost, int bands, size_t place)
{
    double load = fmax(0, fmin(1, ost->mean_bytes_per_s / ost->capacity_bytes_per_s));

    add_shape(pool, ost, bands, load);
    pool->mean_load += load;
    pool->slownesses[place] = slowness_of(ost);
    pool->loads[place] = fmin(1, load * pool->slownesses[place]);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Unknown is not idle: such an OST stands for the worst known one. */
static void read_table(struct pool_load *pool, const struct fs_load *fs)
{
    size_t known = 0;
    double worst = -1;

    for (size_t i = 0; i < fs->count; i++) {
        const struct load_ost *ost = &fs->osts[i];

        if (!gets_files(pool, ost))
            continue;
        pool->ost_bytes_per_s += ost->capacity_bytes_per_s / (double)pool->osts;
        if (!ost->known)
            continue;
        add_ost(pool, ost, fs->bands, known);
        if (pool->loads[known] > worst) {
            worst = pool->loads[known];
            pool->bottleneck = ost;
        }
        known++;
    }
    pool->unknown_osts = pool->osts - known;
    while (pool->bottleneck && known < pool->osts)
        add_ost(pool, pool->bottleneck, fs->bands, known++);
    if (pool->mean_load > pool->steady_load)
        pool->burst_rate /= pool->mean_load - pool->steady_load;
    pool->mean_load /= (double)pool->osts;
    pool->steady_load /= (double)pool->osts;
    qsort(pool->loads, pool->osts, sizeof(double), ascending);
    qsort(pool->slownesses, pool->osts, sizeof(double), ascending);
}

static struct pool_load *pool_load_create(const struct fs_load *fs, const char *name)
{
    struct pool_load *pool = calloc(1, sizeof *pool);

    if (!pool || !(pool->loads = calloc(2 * fs->count, sizeof(double)))) {
        free(pool);
        return NULL;
    }
    pool->slownesses = pool->loads + fs->count;
    pool->made_s = -INFINITY;
    TEXT_COPY(pool->name, name);
    count_osts(pool, fs);
    read_table(pool, fs);
    return pool;
}

static void pool_loads_destroy(void *cache)
{
    struct pool_load *first = cache;

    while (first) {
        struct pool_load *next = first->next;

        free(first->loads);
        free(first->running);
        free(first->delayed);
        free(first);
        first = next;
    }
}

struct ost_demand pool_load_demand(const struct pool_load *pool, const struct pattern *pattern)
{
    return ost_demand_of(pattern, pool->osts, pool->ost_bytes_per_s);
}

/* The chance that a job uses a given OST of the pool. One without a pool spreads over them all. */
static double reach_of(const struct pool_load *pool, const struct fs_load *fs,
                       const struct pattern *pattern, const struct ost_demand *demand)
{
    if (strcmp(pattern->filesystem, fs->name) != 0)
        return 0;
    if (pool->whole || strcmp(pattern->pool, pool->name) == 0)
        return demand->osts / (double)pool->osts;
    return *pattern->pool ? 0 : demand->osts / (double)fs->count;
}

struct contention pool_load_contention(const struct pool_load *pool, const struct fs_load *fs,
                                       const struct charge *charge)
{
    struct ost_demand demand = pool_load_demand(pool, &charge->pattern);

    return contention_of(&demand, reach_of(pool, fs, &charge->pattern, &demand), charge->nodes);
}

static void add_running(struct pool_load *pool, const struct charge *charge,
                        const struct ost_demand *demand, double reach)
{
    struct running_job *other = &pool->running[pool->running_count++];
    double startup_ends_s = charge->start_s + demand->startup_s;
    double run_s = expected_run_s(&charge->pattern, charge->limit_s);
    /* One that has outlived the estimate is not about to end for that. */
    double left_s = fmax(charge->start_s + run_s - pool->made_s, run_s / 8);

    *other = (struct running_job){contention_of(demand, reach, charge->nodes),
                                  demand->period_s,
                                  demand->burst_s,
                                  charge->start_s,
                                  charge->start_s + demand->lead_s,
                                  left_s,
                                  charge->group_id};
    contention_add(&pool->charged, &other->contention, 1);
    if (demand->startup_rate > 0 && startup_ends_s > pool->made_s) {
        pool->startup_load += demand->startup_rate * reach;
        pool->startup_ends_s = fmin(pool->startup_ends_s, startup_ends_s);
    }
}

static int read_delayed(struct pool_load *pool, const struct rule_input *input)
{
    const struct idmap *jobs = input->pending;

    if (ARRAY_RESERVE(pool->delayed, pool->delayed_capacity, jobs->count) < 0)
        return -1;
    pool->delayed_count = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct pending *pending = jobs->entries[i].object;
        const struct pattern *pattern = &pending->decision.pattern;
        struct ost_demand demand = pool_load_demand(pool, pattern);
        double load = demand.rate * demand.duty * reach_of(pool, input->fs, pattern, &demand);

        /* A backlog lets jobs go, so nobody may declare one. */
        if (decision_enforced(&pending->decision) && pending->wait.first_s > 0 &&
            !pending->job.declared && load > 0)
            pool->delayed[pool->delayed_count++] =
                (struct delayed_job){load * expected_run_s(pattern, pending->job.limit_s),
                                     pending->wait.release_s, pending->job.group_id};
    }
    return 0;
}

static int read_jobs(struct pool_load *pool, const struct rule_input *input)
{
    const struct idmap *charges = &input->charges->started;

    if (ARRAY_RESERVE(pool->running, pool->running_capacity, charges->count) < 0 ||
        read_delayed(pool, input) < 0)
        return -1;
    pool->charges_revision = input->charges->revision;
    pool->made_s = input->now_s;
    pool->running_count = pool->starting_jobs = pool->ending_jobs = 0;
    pool->charged = (struct contention){0};
    pool->seen_load = pool->startup_load = 0;
    pool->startup_ends_s = INFINITY;
    for (size_t i = 0; i < charges->count; i++) {
        const struct charge *charge = charges->entries[i].object;
        struct ost_demand demand = pool_load_demand(pool, &charge->pattern);
        double reach = reach_of(pool, input->fs, &charge->pattern, &demand);
        double seen = charge_share_seen(charge, input->fs->span_s, input->now_s);

        if (reach == 0)
            continue;
        pool->seen_load += seen * demand.rate * demand.duty * reach;
        pool->starting_jobs += charge->end_s == 0 && seen < 1;
        pool->ending_jobs += charge->end_s > 0 && seen > 0;
        if (charge->end_s == 0)
            add_running(pool, charge, &demand, reach);
    }
    return 0;
}

const struct pool_load *pool_load_find(const struct rule_input *input,
                                       const struct pattern *pattern)
{
    struct fs_load *fs = input->fs;
    struct pool_load *pool = fs->cache;

    while (pool && strcmp(pool->name, pattern->pool) != 0)
        pool = pool->next;
    if (!pool) {
        if (!(pool = pool_load_create(fs, pattern->pool)))
            return NULL;
        pool->next = fs->cache;
        fs->cache = pool;
        fs->free_cache = pool_loads_destroy;
    }
    if (pool->charges_revision == input->charges->revision &&
        fabs(input->now_s - pool->made_s) < JOBS_LIFE_S)
        return pool;
    return read_jobs(pool, input) < 0 ? NULL : pool;
}

/* The highest of k values drawn from n has the expected rank k (n + 1) / (k + 1). */
static double expected_highest(const double *sorted, size_t count, double draws)
{
    double rank = fmin(draws * ((double)count + 1) / (draws + 1), (double)count) - 1;
    size_t below = (size_t)rank, above = below + 1 < count ? below + 1 : below;

    return sorted[below] + (sorted[above] - sorted[below]) * (rank - (double)below);
}

double pool_load_expected(const struct pool_load *pool, const struct ost_demand *demand)
{
    double busiest = expected_highest(pool->loads, pool->osts, demand->osts);

    return fmax(pool->mean_load, (pool->mean_load + 2 * busiest) / 3);
}

double pool_load_slowness(const struct pool_load *pool, const struct ost_demand *demand)
{
    return fmax(1, expected_highest(pool->slownesses, pool->osts, demand->osts));
}
