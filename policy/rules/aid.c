/* AID's rule as published (Liu 2016, 5.4.2): score each OST, adjust for newborn and dying jobs,
 * and hold the mean of the least busy ones against the application's limit. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "policy/rules/rule.h"

/* The adjustments drift over minutes, so they are worked out once in this time. */
#define MEMO_LIFE_S 1.0

struct memo {
    uint64_t charges_revision;
    double made_s;
    double capacity_bytes_per_s;
    const struct calibration *calibration; /* NULL if none applies */
    double weights[SETTINGS_MAX_BANDS];
    int newborn_jobs, dying_jobs;
    double *measured; /* ascending scores from the table */
    double *adjusted; /* ascending scores with the adjustments */
    double *spare;
    double room[];
};

/* The configured weights, else the learned ones. By default a band weighs its place between idle
 * (0) and saturated (1). */
static void choose_weights(const struct situation *situation, struct memo *memo)
{
    const struct aid_settings *aid = &situation->settings->policy.aid;
    const struct calibration *learned = &situation->control->calibration;
    int bands = situation->storage->bands;

    for (int band = 0; band < bands; band++)
        memo->weights[band] = (double)band / (bands - 1);
    if (aid->weight_count == (size_t)bands) {
        memcpy(memo->weights, aid->weights, sizeof memo->weights);
    } else if (calibration_applies(learned, situation->storage->name, bands,
                                   memo->capacity_bytes_per_s)) {
        memcpy(memo->weights, learned->weights, sizeof memo->weights);
        memo->calibration = learned;
    }
}

/* Between two bands' weights, so that many small demands add up rather than round to nothing. */
static double weight_at(const struct situation *situation, const struct memo *memo,
                        double share_of_capacity)
{
    int last = situation->storage->bands - 1;
    double place = fmin(share_of_capacity, 1) * last;
    int below = (int)fmin(place, last - 1);

    return memo->weights[below] * (below + 1 - place) + memo->weights[below + 1] * (place - below);
}

/* Equation 5.2 without its adjustment. */
static double score(const struct situation *situation, const struct memo *memo,
                    const struct load_ost *ost)
{
    double sum = 0;

    for (int band = 0; band < situation->storage->bands; band++)
        sum += memo->weights[band] * ost->band_share[band];
    return sum;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static struct memo *measure(const struct situation *situation)
{
    const struct storage *storage = situation->storage;
    struct memo *memo = calloc(1, sizeof *memo + 3 * storage->count * sizeof(double));
    size_t known = 0;

    if (!memo)
        return NULL;
    memo->made_s = -INFINITY;
    memo->measured = memo->room;
    memo->adjusted = memo->measured + storage->count;
    memo->spare = memo->adjusted + storage->count;
    for (size_t i = 0; i < storage->count; i++)
        memo->capacity_bytes_per_s += storage->osts[i].capacity_bytes_per_s / storage->count;
    choose_weights(situation, memo);
    for (size_t i = 0; i < storage->count; i++) {
        if (storage->osts[i].known)
            memo->measured[known++] = score(situation, memo, &storage->osts[i]);
    }
    qsort(memo->measured, known, sizeof(double), ascending);
    /* Unknown is not idle: it scores as the worst known OST. */
    for (size_t i = known; i < storage->count; i++)
        memo->measured[i] = memo->measured[known - 1];
    return memo;
}

/* How much of a job's load lies ahead: all of it, fading out as its expected end nears. */
static double share_ahead(const struct charge *charge, double span_s, double now_s)
{
    double age_s = now_s - charge->start_s;
    double length_s = charge->limit_s > 0 ? charge->limit_s : INFINITY;

    if (charge->end_s > 0)
        return 0;
    /* A job that has outlived the typical run may go on until its limit. */
    if (age_s < charge->pattern.runtime_s)
        length_s = fmin(length_s, charge->pattern.runtime_s);
    return fmax(0, fmin(1, (length_s - age_s) / fmin(span_s, length_s / 4)));
}

/* What a job adds to the score of each of its OSTs: its share of I/O time moves from the idle band
 * to the band of its bursts. A burst that asks for more than the capacity lasts longer. */
static double job_score(const struct situation *situation, const struct memo *memo,
                        const struct pattern *pattern)
{
    double demand = pattern_ost_bytes_per_s(pattern) / memo->capacity_bytes_per_s;
    double share = fmin(1, pattern_io_share(pattern) * fmax(1, demand));

    return share * (weight_at(situation, memo, demand) - memo->weights[0]);
}

/* Adds `change` to the `width` idlest scores, or takes it off the busiest, and restores order. */
static void adjust_osts(struct memo *memo, size_t count, size_t width, double change)
{
    double *scores = memo->adjusted;
    size_t split = change > 0 ? width : count - width;
    size_t left = 0, right = split;

    for (size_t i = change > 0 ? 0 : split; i < (change > 0 ? split : count); i++)
        scores[i] = fmax(fmin(scores[i], memo->weights[0]), scores[i] + change);
    for (size_t i = 0; i < count; i++) {
        bool from_left = right == count || (left < split && scores[left] <= scores[right]);

        memo->spare[i] = scores[from_left ? left++ : right++];
    }
    memo->adjusted = memo->spare;
    memo->spare = scores;
}

static size_t width_of(const struct storage *storage, const struct pattern *pattern)
{
    size_t width = pattern->footprint < 1 ? 1 : (size_t)pattern->footprint;

    return width < storage->count ? width : storage->count;
}

/* Equation 5.2's alpha. The dying come off first, so that they cancel no newborn's charge. */
static int adjust_for(const struct situation *situation, struct memo *memo, double sign)
{
    const struct storage *storage = situation->storage;
    int jobs = 0;

    for (size_t i = 0; i < situation->charges->count; i++) {
        const struct charge *charge = situation->charges->entries[i].object;
        double unseen = share_ahead(charge, storage->span_s, situation->now_s) -
                        charge_share_seen(charge, storage->span_s, situation->now_s);

        if (unseen * sign < 1e-6 || strcmp(charge->pattern.filesystem, storage->name) != 0)
            continue;
        adjust_osts(memo, storage->count, width_of(storage, &charge->pattern),
                    unseen * job_score(situation, memo, &charge->pattern));
        jobs++;
    }
    return jobs;
}

static void adjust(const struct situation *situation, struct memo *memo)
{
    memcpy(memo->adjusted, memo->measured, situation->storage->count * sizeof(double));
    memo->dying_jobs = adjust_for(situation, memo, -1);
    memo->newborn_jobs = adjust_for(situation, memo, 1);
    memo->charges_revision = situation->charges_revision;
    memo->made_s = situation->now_s;
}

static double mean(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

/* From the threshold table, by burst throughput and I/O share. Until one is learned, a score of s
 * is taken to slow the job's I/O by 1 + s * sensitivity. */
static double limit_for(const struct situation *situation, const struct memo *memo,
                        const struct pattern *pattern)
{
    double impact_factor = situation->settings->policy.aid.impact_factor;
    double capacity_bytes_per_s = memo->capacity_bytes_per_s;

    if (memo->calibration)
        return calibration_limit(memo->calibration, calibration_cell(pattern, capacity_bytes_per_s),
                                 impact_factor);
    return memo->weights[0] +
           (impact_factor - 1) / calibration_default_sensitivity(pattern, capacity_bytes_per_s);
}

int rule_aid(const struct situation *situation, const struct gate_job *job,
             struct decision *decision)
{
    struct storage *storage = situation->storage;
    size_t width = width_of(storage, job->pattern);
    struct memo *memo = storage->memo ? storage->memo : measure(situation);

    if (!(storage->memo = memo))
        return -1;
    if (memo->charges_revision != situation->charges_revision ||
        fabs(situation->now_s - memo->made_s) >= MEMO_LIFE_S)
        adjust(situation, memo);
    decision->load = mean(memo->adjusted, width);
    decision->measured_load = mean(memo->measured, width);
    decision->limit = limit_for(situation, memo, job->pattern);
    decision->newborn_jobs = memo->newborn_jobs;
    decision->dying_jobs = memo->dying_jobs;
    /* The shares are floats, so an idle OST may score a hair over its weight. */
    decision->delay = decision->load > decision->limit + 1e-6;
    decision->cause = decision->delay ? CAUSE_BUSY : CAUSE_WITHIN_LIMIT;
    return 0;
}
