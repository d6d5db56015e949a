/* Sums up a pool's OSTs and the jobs that use them. */
#include "policy/pool_load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "policy/delay_limits.h"

/* The books' side changes with every start and end, and otherwise drifts over minutes. */
#define BOOKS_LIFE_S 1.0
/* For an OST that is known to be slow, but not by how much. */
#define ASSUMED_SLOWNESS 2.0
/* An OST's steady load is the band that it stays in or above for all but this share of time. */
#define LULL_SHARE 0.1

static bool in_pool(const struct survey *survey, const struct load_ost *ost)
{
    return survey->whole || strcmp(ost->pool, survey->pool) == 0;
}

/* Lustre steers new files away from nearly full OSTs, unless there are no others. */
static bool gets_files(const struct survey *survey, const struct load_ost *ost)
{
    return in_pool(survey, ost) && !(ost->condition.nearly_full && survey->full_osts > 0);
}

static void count_osts(struct survey *survey, const struct storage *storage)
{
    size_t members = 0;

    for (size_t i = 0; *survey->pool && i < storage->count; i++)
        members += in_pool(survey, &storage->osts[i]);
    survey->whole = members == 0;
    if (survey->whole)
        members = storage->count;
    for (size_t i = 0; i < storage->count; i++)
        survey->full_osts +=
            in_pool(survey, &storage->osts[i]) && storage->osts[i].condition.nearly_full;
    if (survey->full_osts == members)
        survey->full_osts = 0;
    survey->osts = members - survey->full_osts;
}

static double slowness_of(const struct load_ost *ost)
{
    const struct load_condition *condition = &ost->condition;

    if (!condition->slow && !condition->straggler)
        return 1;
    return condition->slowness > 1 ? condition->slowness : ASSUMED_SLOWNESS;
}

/* Splits an OST's load into a floor and the bursts above it, and adds both to the survey's sums. */
static void add_shape(struct survey *survey, const struct load_ost *ost, int bands, double load)
{
    double lull = 0, above = 0, squares = 0, steady;
    int floor_band = 0;

    while (floor_band < bands - 1 && (lull += ost->band_share[floor_band]) < LULL_SHARE)
        floor_band++;
    for (int band = floor_band + 1; band < bands; band++) {
        double height = (double)(band - floor_band) / bands;

        above += ost->band_share[band] * height;
        squares += ost->band_share[band] * height * height;
    }
    steady = fmax(0, load - above);
    survey->steady_load += steady;
    if (above > 0)
        survey->burst_rate += (load - steady) * squares / above;
}

/* A slow OST is as busy as a sound one would be with that many times the traffic. */
static void add_ost(struct survey *survey, const struct load_ost *ost, int bands, size_t place)
{
    double load = fmax(0, fmin(1, ost->mean_bytes_per_s / ost->capacity_bytes_per_s));

    add_shape(survey, ost, bands, load);
    survey->mean_load += load;
    survey->slownesses[place] = slowness_of(ost);
    survey->loads[place] = fmin(1, load * survey->slownesses[place]);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Unknown is not idle: such an OST stands for the worst known one. */
static void read_table(struct survey *survey, const struct storage *storage)
{
    size_t known = 0;
    double worst = -1;

    for (size_t i = 0; i < storage->count; i++) {
        const struct load_ost *ost = &storage->osts[i];

        if (!gets_files(survey, ost))
            continue;
        survey->ost_bytes_per_s += ost->capacity_bytes_per_s / (double)survey->osts;
        if (!ost->known)
            continue;
        add_ost(survey, ost, storage->bands, known);
        if (survey->loads[known] > worst) {
            worst = survey->loads[known];
            survey->bottleneck = ost;
        }
        known++;
    }
    survey->unknown_osts = survey->osts - known;
    while (survey->bottleneck && known < survey->osts)
        add_ost(survey, survey->bottleneck, storage->bands, known++);
    if (survey->mean_load > survey->steady_load)
        survey->burst_rate /= survey->mean_load - survey->steady_load;
    survey->mean_load /= (double)survey->osts;
    survey->steady_load /= (double)survey->osts;
    qsort(survey->loads, survey->osts, sizeof(double), ascending);
    qsort(survey->slownesses, survey->osts, sizeof(double), ascending);
}

static struct survey *survey_create(const struct storage *storage, const char *pool)
{
    struct survey *survey = calloc(1, sizeof *survey);

    if (!survey || !(survey->loads = calloc(2 * storage->count, sizeof(double)))) {
        free(survey);
        return NULL;
    }
    survey->slownesses = survey->loads + storage->count;
    survey->made_s = -INFINITY;
    TEXT_COPY(survey->pool, pool);
    count_osts(survey, storage);
    read_table(survey, storage);
    return survey;
}

void surveys_destroy(struct survey *first)
{
    while (first) {
        struct survey *next = first->next;

        free(first->loads);
        free(first->rivals);
        free(first->waiters);
        free(first);
        first = next;
    }
}

struct flow survey_flow(const struct survey *survey, const struct pattern *pattern)
{
    return flow_of(pattern, survey->osts, survey->ost_bytes_per_s);
}

/* The chance that a job uses a given OST of the pool. One without a pool spreads over them all. */
static double reach_of(const struct survey *survey, const struct storage *storage,
                       const struct pattern *pattern, const struct flow *flow)
{
    if (strcmp(pattern->filesystem, storage->name) != 0)
        return 0;
    if (survey->whole || strcmp(pattern->pool, survey->pool) == 0)
        return flow->osts / (double)survey->osts;
    return *pattern->pool ? 0 : flow->osts / (double)storage->count;
}

struct contention survey_crowd(const struct survey *survey, const struct storage *storage,
                               const struct charge *charge)
{
    struct flow flow = survey_flow(survey, &charge->pattern);

    return crowd_of(&flow, reach_of(survey, storage, &charge->pattern, &flow), charge->nodes);
}

static void add_rival(struct survey *survey, const struct charge *charge, const struct flow *flow,
                      double reach)
{
    struct rival *rival = &survey->rivals[survey->rival_count++];
    double startup_ends_s = charge->start_s + flow->startup_s;
    double run_s = flow_run_s(&charge->pattern, charge->limit_s);
    /* One that has outlived the estimate is not about to end for that. */
    double left_s = fmax(charge->start_s + run_s - survey->made_s, run_s / 8);

    *rival = (struct rival){
        crowd_of(flow, reach, charge->nodes), flow->period_s, flow->burst_s,   charge->start_s,
        charge->start_s + flow->lead_s,       left_s,         charge->group_id};
    crowd_add(&survey->charged, &rival->crowd, 1);
    if (flow->startup_rate > 0 && startup_ends_s > survey->made_s) {
        survey->startup_load += flow->startup_rate * reach;
        survey->startup_ends_s = fmin(survey->startup_ends_s, startup_ends_s);
    }
}

static int read_waiters(struct survey *survey, const struct situation *situation)
{
    const struct idmap *jobs = situation->pending;

    if (ARRAY_RESERVE(survey->waiters, survey->waiter_capacity, jobs->count) < 0)
        return -1;
    survey->waiter_count = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct pending *pending = jobs->entries[i].object;
        const struct pattern *pattern = &pending->decision.pattern;
        struct flow flow = survey_flow(survey, pattern);
        double load = flow.rate * flow.duty * reach_of(survey, situation->storage, pattern, &flow);

        /* A backlog lets jobs go, so nobody may declare one. */
        if (decision_enforced(&pending->decision) && pending->wait.first_s > 0 &&
            !pending->job.declared && load > 0)
            survey->waiters[survey->waiter_count++] =
                (struct waiter){load * flow_run_s(pattern, pending->job.limit_s),
                                pending->wait.release_s, pending->job.group_id};
    }
    return 0;
}

static int read_books(struct survey *survey, const struct situation *situation)
{
    const struct idmap *charges = situation->charges;

    if (ARRAY_RESERVE(survey->rivals, survey->rival_capacity, charges->count) < 0 ||
        read_waiters(survey, situation) < 0)
        return -1;
    survey->charges_revision = situation->charges_revision;
    survey->made_s = situation->now_s;
    survey->rival_count = survey->newborn_jobs = survey->dying_jobs = 0;
    survey->charged = (struct contention){0};
    survey->seen_load = survey->startup_load = 0;
    survey->startup_ends_s = INFINITY;
    for (size_t i = 0; i < charges->count; i++) {
        const struct charge *charge = charges->entries[i].object;
        struct flow flow = survey_flow(survey, &charge->pattern);
        double reach = reach_of(survey, situation->storage, &charge->pattern, &flow);
        double seen = charge_share_seen(charge, situation->storage->span_s, situation->now_s);

        if (reach == 0)
            continue;
        survey->seen_load += seen * flow.rate * flow.duty * reach;
        survey->newborn_jobs += charge->end_s == 0 && seen < 1;
        survey->dying_jobs += charge->end_s > 0 && seen > 0;
        if (charge->end_s == 0)
            add_rival(survey, charge, &flow, reach);
    }
    return 0;
}

const struct survey *survey_of(const struct situation *situation, const struct pattern *pattern)
{
    struct storage *storage = situation->storage;
    struct survey *survey = storage->surveys;

    while (survey && strcmp(survey->pool, pattern->pool) != 0)
        survey = survey->next;
    if (!survey) {
        if (!(survey = survey_create(storage, pattern->pool)))
            return NULL;
        survey->next = storage->surveys;
        storage->surveys = survey;
    }
    if (survey->charges_revision == situation->charges_revision &&
        fabs(situation->now_s - survey->made_s) < BOOKS_LIFE_S)
        return survey;
    return read_books(survey, situation) < 0 ? NULL : survey;
}

/* The highest of k values drawn from n has the expected rank k (n + 1) / (k + 1). */
static double expected_highest(const double *sorted, size_t count, double draws)
{
    double rank = fmin(draws * ((double)count + 1) / (draws + 1), (double)count) - 1;
    size_t below = (size_t)rank, above = below + 1 < count ? below + 1 : below;

    return sorted[below] + (sorted[above] - sorted[below]) * (rank - (double)below);
}

double survey_load(const struct survey *survey, const struct flow *flow)
{
    double busiest = expected_highest(survey->loads, survey->osts, flow->osts);

    return fmax(survey->mean_load, (survey->mean_load + 2 * busiest) / 3);
}

double survey_slowness(const struct survey *survey, const struct flow *flow)
{
    return fmax(1, expected_highest(survey->slownesses, survey->osts, flow->osts));
}
