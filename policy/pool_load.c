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

/* Bursts of unknown period are taken to come this often, in spans of the table, and at least so
 * many times in a run. */
#define ASSUMED_PERIOD_SPANS 0.4
#define ASSUMED_LEAST_BURSTS 4
/* A waiting job has a claim to the budget while Slurm has had nodes for it this lately. Once there
 * is room for it, it has two passes of backfill in which to start. */
#define ASKED_LIFE_S 300.0
#define ADMITTED_LIFE_S 60.0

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
    pool->recent_load += fmin(1, ost->recent_bytes_per_s / ost->capacity_bytes_per_s);
    pool->sustained_load += fmin(1, ost->sustained_bytes_per_s / ost->capacity_bytes_per_s);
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
    pool->recent_load = fs->recent_s > 0 ? pool->recent_load / (double)pool->osts : NAN;
    pool->sustained_load /= (double)pool->osts;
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
    pool->span_s = fs->span_s;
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
        idmap_clear(&first->users);
        idmap_clear(&first->accounts);
        free(first);
        first = next;
    }
}

struct ost_demand pool_load_demand(const struct pool_load *pool, const struct pattern *pattern)
{
    struct ost_demand demand = ost_demand_of(pattern, pool->osts, pool->ost_bytes_per_s);

    if (pattern->steady && basis_is_forecast(pattern->basis))
        ost_demand_assume_period(&demand, fmin(ASSUMED_PERIOD_SPANS * pool->span_s,
                                               expected_run_s(pattern, 0) / ASSUMED_LEAST_BURSTS));
    return demand;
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
                                  charge->campaign};
    contention_add(&pool->charged, &other->contention, 1);
    if (demand->startup_rate > 0 && startup_ends_s > pool->made_s) {
        pool->startup_load += demand->startup_rate * reach;
        pool->startup_ends_s = fmin(pool->startup_ends_s, startup_ends_s);
    }
}

double pool_load_work_s(const struct pool_load *pool, const struct fs_load *fs,
                        const struct pattern *pattern, double limit_s)
{
    struct ost_demand demand = pool_load_demand(pool, pattern);

    return demand.rate * demand.duty * reach_of(pool, fs, pattern, &demand) *
           expected_run_s(pattern, limit_s);
}

static void add_waiting_user(struct pool_load *pool, uint64_t user, int resource)
{
    const struct owner_load *held = idmap_find(&pool->users, user);
    struct waiting_user *least = pool->least_served[resource];
    struct waiting_user added = {user, held ? held->of[resource] : 0};

    if (user == least[0].user || user == least[1].user)
        return;
    if (!least[0].user || added.load < least[0].load) {
        least[1] = least[0];
        least[0] = added;
    } else if (!least[1].user || added.load < least[1].load) {
        least[1] = added;
    }
}

static void add_delayed(struct pool_load *pool, const struct rule_input *input,
                        const struct pending_campaign *campaign)
{
    const struct decision *decision = &campaign->first->decision;
    double load_s =
        pool_load_work_s(pool, input->fs, &decision->pattern, campaign->first->job.limit_s);
    double due = (campaign->wait.release_s - input->now_s) / input->settings->policy.max_delay_s;
    bool claims = input->now_s - campaign->asked_s < ASKED_LIFE_S &&
                  (decision->delay || input->now_s - decision->time_s < ADMITTED_LIFE_S);

    if (claims && campaign->waits_for[RESOURCE_METADATA] &&
        strcmp(decision->pattern.filesystem, input->fs->name) == 0)
        add_waiting_user(pool, campaign->user, RESOURCE_METADATA);
    if (!(load_s > 0))
        return;
    if (claims && campaign->waits_for[RESOURCE_BANDWIDTH])
        add_waiting_user(pool, campaign->user, RESOURCE_BANDWIDTH);
    pool->delayed.campaigns++;
    pool->delayed.load_s += load_s;
    pool->delayed.due_load_s[(int)fmax(0, fmin(due * RELEASE_BINS, RELEASE_BINS - 1))] += load_s;
}

static void read_delayed(struct pool_load *pool, const struct rule_input *input)
{
    pool->delayed = (struct delayed_work){0};
    memset(pool->least_served, 0, sizeof pool->least_served);
    for (size_t i = 0; i < input->pending->count; i++) {
        const struct pending_campaign *campaign = input->pending->entries[i].object;

        /* A backlog lets jobs go and a claim stops others, so nobody may declare either. */
        if (campaign->first && decision_enforced(&campaign->first->decision) &&
            campaign->wait.first_s > 0 && !campaign->first->job.declared)
            add_delayed(pool, input, campaign);
    }
}

static int add_owner(struct idmap *owners, uint64_t owner, double bandwidth, double metadata)
{
    struct owner_load *load = idmap_obtain(owners, owner, sizeof *load);

    if (!load)
        return -1;
    load->of[RESOURCE_BANDWIDTH] += bandwidth;
    load->of[RESOURCE_METADATA] += metadata;
    return 0;
}

static int add_charge(struct pool_load *pool, const struct rule_input *input,
                      const struct charge *charge)
{
    const struct fs_load *fs = input->fs;
    struct ost_demand demand = pool_load_demand(pool, &charge->pattern);
    double reach = reach_of(pool, fs, &charge->pattern, &demand),
           load = demand.rate * demand.duty * reach;
    double seen = charge_share_seen(charge, fs->span_s, input->now_s), metadata = 0;

    if (fs->usage[RESOURCE_METADATA].capacity > 0 &&
        strcmp(charge->pattern.filesystem, fs->name) == 0)
        metadata = resource_rate(&charge->pattern, RESOURCE_METADATA) /
                   fs->usage[RESOURCE_METADATA].capacity;
    if (reach == 0 && metadata == 0)
        return 0;
    pool->seen_load += seen * load;
    pool->starting_jobs += charge->end_s == 0 && seen < 1;
    pool->ending_jobs += charge->end_s > 0 && seen > 0;
    if (charge->end_s > 0)
        return 0;
    pool->metadata_charged += metadata;
    pool->metadata_seen +=
        metadata * charge_share_seen(charge, fmax(1, fs->recent_s), input->now_s);
    if (demand.period_s > 0 && demand.burst_s > fs->recent_s / 2)
        pool->long_burst_load = fmax(pool->long_burst_load, demand.rate * reach);
    if (reach > 0)
        add_running(pool, charge, &demand, reach);
    return add_owner(&pool->users, charge->user, load, metadata) < 0
               ? -1
               : add_owner(&pool->accounts, charge->account, load, metadata);
}

static int read_jobs(struct pool_load *pool, const struct rule_input *input)
{
    const struct idmap *charges = &input->charges->started;

    if (ARRAY_RESERVE(pool->running, pool->running_capacity, charges->count) < 0)
        return -1;
    pool->charges_revision = input->charges->revision;
    pool->made_s = input->now_s;
    pool->running_count = pool->starting_jobs = pool->ending_jobs = 0;
    pool->charged = (struct contention){0};
    pool->seen_load = pool->startup_load = pool->long_burst_load = 0;
    pool->metadata_charged = pool->metadata_seen = 0;
    pool->startup_ends_s = INFINITY;
    idmap_clear(&pool->users);
    idmap_clear(&pool->accounts);
    for (size_t i = 0; i < charges->count; i++) {
        if (add_charge(pool, input, charges->entries[i].object) < 0) {
            pool->made_s = -INFINITY;
            return -1;
        }
    }
    read_delayed(pool, input);
    return 0;
}

const struct pool_load *pool_load_find(const struct rule_input *input, const char *name)
{
    struct fs_load *fs = input->fs;
    struct pool_load *pool = fs->cache;

    while (pool && strcmp(pool->name, name) != 0)
        pool = pool->next;
    if (!pool) {
        if (!(pool = pool_load_create(fs, name)))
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
