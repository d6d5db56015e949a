/* AID's rule as published (Liu 2016, 5.4.2): score each OST, adjust for newborn and dying jobs,
 * and hold the mean of the least busy ones against the application's limit. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "policy/rules/rule.h"

/* The adjustments drift over minutes, so they are worked out once in this time. */
#define SCORES_LIFE_S 1.0

struct aid_scores {
    uint64_t charges_revision;
    double made_s;
    double capacity_bytes_per_s;
    const struct calibration *calibration; /* NULL if none applies */
    double weights[SETTINGS_MAX_BANDS];
    int starting_jobs, ending_jobs;
    double *measured; /* ascending scores from the table */
    double *adjusted; /* ascending scores with the adjustments */
    double *spare;
    double room[];
};

/* The configured weights, else the learned ones. By default a band weighs its place between idle
 * (0) and saturated (1). */
static void choose_weights(const struct rule_input *input, struct aid_scores *cache)
{
    const struct aid_settings *aid = &input->settings->policy.aid;
    const struct calibration *learned = &input->control->calibration;
    int bands = input->fs->bands;

    for (int band = 0; band < bands; band++)
        cache->weights[band] = (double)band / (bands - 1);
    if (aid->weight_count == (size_t)bands) {
        memcpy(cache->weights, aid->weights, sizeof cache->weights);
    } else if (calibration_applies(learned, input->fs->name, bands, cache->capacity_bytes_per_s)) {
        memcpy(cache->weights, learned->weights, sizeof cache->weights);
        cache->calibration = learned;
    }
}

/* Between two bands' weights, so that many small demands add up rather than round to nothing. */
static double weight_at(const struct rule_input *input, const struct aid_scores *cache,
                        double share_of_capacity)
{
    int last = input->fs->bands - 1;
    double place = fmin(share_of_capacity, 1) * last;
    int below = (int)fmin(place, last - 1);

    return cache->weights[below] * (below + 1 - place) +
           cache->weights[below + 1] * (place - below);
}

/* Equation 5.2 without its adjustment. */
static double score(const struct rule_input *input, const struct aid_scores *cache,
                    const struct load_ost *ost)
{
    double sum = 0;

    for (int band = 0; band < input->fs->bands; band++)
        sum += cache->weights[band] * ost->band_share[band];
    return sum;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static struct aid_scores *measure(const struct rule_input *input)
{
    const struct fs_load *fs = input->fs;
    struct aid_scores *cache = calloc(1, sizeof *cache + 3 * fs->count * sizeof(double));
    size_t known = 0;

    if (!cache)
        return NULL;
    cache->made_s = -INFINITY;
    cache->measured = cache->room;
    cache->adjusted = cache->measured + fs->count;
    cache->spare = cache->adjusted + fs->count;
    for (size_t i = 0; i < fs->count; i++)
        cache->capacity_bytes_per_s += fs->osts[i].capacity_bytes_per_s / fs->count;
    choose_weights(input, cache);
    for (size_t i = 0; i < fs->count; i++) {
        if (fs->osts[i].known)
            cache->measured[known++] = score(input, cache, &fs->osts[i]);
    }
    qsort(cache->measured, known, sizeof(double), ascending);
    /* Unknown is not idle: it scores as the worst known OST. */
    for (size_t i = known; i < fs->count; i++)
        cache->measured[i] = cache->measured[known - 1];
    return cache;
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
static double job_score(const struct rule_input *input, const struct aid_scores *cache,
                        const struct pattern *pattern)
{
    double demand = pattern_ost_bytes_per_s(pattern) / cache->capacity_bytes_per_s;
    double share = fmin(1, pattern_io_share(pattern) * fmax(1, demand));

    return share * (weight_at(input, cache, demand) - cache->weights[0]);
}

/* Adds `change` to the `width` idlest scores, or takes it off the busiest, and restores order. */
static void adjust_osts(struct aid_scores *cache, size_t count, size_t width, double change)
{
    double *scores = cache->adjusted;
    size_t split = change > 0 ? width : count - width;
    size_t left = 0, right = split;

    for (size_t i = change > 0 ? 0 : split; i < (change > 0 ? split : count); i++)
        scores[i] = fmax(fmin(scores[i], cache->weights[0]), scores[i] + change);
    for (size_t i = 0; i < count; i++) {
        bool from_left = right == count || (left < split && scores[left] <= scores[right]);

        cache->spare[i] = scores[from_left ? left++ : right++];
    }
    cache->adjusted = cache->spare;
    cache->spare = scores;
}

static size_t width_of(const struct fs_load *fs, const struct pattern *pattern)
{
    size_t width = pattern->footprint < 1 ? 1 : (size_t)pattern->footprint;

    return width < fs->count ? width : fs->count;
}

/* Equation 5.2's alpha. The dying come off first, so that they cancel no newborn's charge. */
static int adjust_for(const struct rule_input *input, struct aid_scores *cache, double sign)
{
    const struct fs_load *fs = input->fs;
    int jobs = 0;

    for (size_t i = 0; i < input->charges->started.count; i++) {
        const struct charge *charge = input->charges->started.entries[i].object;
        double unseen = share_ahead(charge, fs->span_s, input->now_s) -
                        charge_share_seen(charge, fs->span_s, input->now_s);

        if (unseen * sign < 1e-6 || strcmp(charge->pattern.filesystem, fs->name) != 0)
            continue;
        adjust_osts(cache, fs->count, width_of(fs, &charge->pattern),
                    unseen * job_score(input, cache, &charge->pattern));
        jobs++;
    }
    return jobs;
}

static void adjust(const struct rule_input *input, struct aid_scores *cache)
{
    memcpy(cache->adjusted, cache->measured, input->fs->count * sizeof(double));
    cache->ending_jobs = adjust_for(input, cache, -1);
    cache->starting_jobs = adjust_for(input, cache, 1);
    cache->charges_revision = input->charges->revision;
    cache->made_s = input->now_s;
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
static double limit_for(const struct rule_input *input, const struct aid_scores *cache,
                        const struct pattern *pattern)
{
    double impact_factor = input->settings->policy.aid.impact_factor;
    double capacity_bytes_per_s = cache->capacity_bytes_per_s;

    if (cache->calibration)
        return calibration_limit(cache->calibration,
                                 calibration_cell(pattern, capacity_bytes_per_s), impact_factor);
    return cache->weights[0] +
           (impact_factor - 1) / calibration_default_sensitivity(pattern, capacity_bytes_per_s);
}

int rule_aid(const struct rule_input *input, const struct gate_job *job, struct decision *decision)
{
    struct fs_load *fs = input->fs;
    size_t width = width_of(fs, job->pattern);
    struct aid_scores *cache = fs->cache ? fs->cache : measure(input);

    if (!(fs->cache = cache))
        return -1;
    fs->free_cache = free;
    if (cache->charges_revision != input->charges->revision ||
        fabs(input->now_s - cache->made_s) >= SCORES_LIFE_S)
        adjust(input, cache);
    decision->load = mean(cache->adjusted, width);
    decision->measured_load = mean(cache->measured, width);
    decision->limit = limit_for(input, cache, job->pattern);
    decision->starting_jobs = cache->starting_jobs;
    decision->ending_jobs = cache->ending_jobs;
    /* The shares are floats, so an idle OST may score a hair over its weight. */
    decision->delay = decision->load > decision->limit + 1e-6;
    decision->cause = decision->delay ? CAUSE_BUSY : CAUSE_WITHIN_LIMIT;
    return 0;
}
