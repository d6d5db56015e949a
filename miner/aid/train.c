/* A train: one cluster of like bursts, tested for a regular period (Liu 2016, 5.3.1). */
#include "miner/aid/train.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>

#include "miner/math/median.h"

/* Computing time wanders, and contention stretches a burst, by this share of a period. */
#define PERIOD_TOLERANCE 0.1
/* The smoothing merges bursts that come faster than this. */
#define MIN_PERIOD_STEPS 4
/* A burst that meets another job's has a different shape and drops out of the cluster, so a gap
 * may span several periods. The shares below keep chance from passing as a period with holes. */
#define MIN_GAPS 2
#define MIN_IN_PHASE_SHARE 0.6 /* of the gaps */
#define MIN_SEEN_SHARE 0.3     /* of the bursts that the period predicts */
#define MIN_SPAN_SHARE 0.6     /* of the run */
/* A longer pause is no part of the span: a long job may contain several runs of a heavy one. */
#define MAX_PAUSE_PERIODS 8

struct burst_cluster {
    const struct aid_samples *samples;
    const int *labels;
    int label;
};

/* The cluster's next burst in `sample` after `burst`, or its first after NULL. */
static const struct aid_burst *next_burst(const struct burst_cluster *cluster,
                                          const struct aid_sample *sample,
                                          const struct aid_burst *burst)
{
    const struct aid_burst *bursts = cluster->samples->bursts.items;
    size_t end = sample->first_burst + sample->burst_count;

    for (size_t i = burst ? (size_t)(burst - bursts) + 1 : sample->first_burst; i < end; i++)
        if (cluster->labels[i] == cluster->label)
            return &bursts[i];
    return NULL;
}

static size_t list_gaps(const struct burst_cluster *cluster, double *gaps_s)
{
    size_t count = 0;

    for (size_t i = 0; i < cluster->samples->count; i++) {
        const struct aid_sample *sample = &cluster->samples->items[i];
        const struct aid_burst *previous = NULL;

        for (const struct aid_burst *b = NULL; (b = next_burst(cluster, sample, b)); previous = b)
            if (previous)
                gaps_s[count++] = b->centre_s - previous->centre_s;
    }
    return count;
}

/* The commonest gap. The bursts of a cluster are those that nothing slowed, so it is the period
 * without contention. */
static double find_period(double *gaps_s, size_t count)
{
    size_t best_first = 0;
    size_t best_count = 0;

    gsl_sort(gaps_s, 1, count);
    for (size_t first = 0, end = 0; first < count; first++) {
        while (end < count && gaps_s[end] <= gaps_s[first] * (1 + 2 * PERIOD_TOLERANCE))
            end++;
        if (end - first > best_count) {
            best_first = first;
            best_count = end - first;
        }
    }
    return best_count >= MIN_GAPS ? median_of(gaps_s + best_first, best_count) : 0;
}

int train_periods(const struct train *train, double gap_s)
{
    double ratio = gap_s / train->period_s;
    double periods = round(ratio);

    /* The errors of successive periods add up like a random walk. */
    return periods >= 1 && fabs(ratio - periods) <= PERIOD_TOLERANCE * sqrt(periods) ? (int)periods
                                                                                     : 0;
}

static void examine_sample(struct train *train, const struct burst_cluster *cluster, size_t index)
{
    const struct aid_sample *sample = &cluster->samples->items[index];
    const struct aid_burst *first = next_burst(cluster, sample, NULL);
    const struct aid_burst *last = first;
    int gaps = 0;
    int in_phase = 0;
    int adjacent = 0;
    double span_s = train->period_s;

    if (!first)
        return;
    for (const struct aid_burst *b = first; (b = next_burst(cluster, sample, b)); last = b) {
        int periods = train_periods(train, b->centre_s - last->centre_s);

        gaps++;
        in_phase += periods > 0;
        adjacent += periods == 1;
        if (b->known_s - last->known_s <= MAX_PAUSE_PERIODS * train->period_s)
            span_s += b->known_s - last->known_s;
    }
    train->first_s[index] = first->centre_s;
    train->last_s[index] = last->centre_s;
    train->shown[index] = adjacent > 0 && in_phase >= MIN_GAPS &&
                          in_phase >= MIN_IN_PHASE_SHARE * gaps &&
                          in_phase + 1 >= MIN_SEEN_SHARE * sample->known_s / train->period_s &&
                          span_s >= MIN_SPAN_SHARE * sample->known_s;
    train->shown_count += train->shown[index];
}

static void find_shape(struct train *train, const struct burst_cluster *cluster, double *scratch)
{
    const struct burst_list *bursts = &cluster->samples->bursts;
    double *heights = scratch;
    double *volumes = scratch + bursts->count;
    size_t count = 0;

    for (size_t i = 0; i < bursts->count; i++) {
        if (cluster->labels[i] == cluster->label) {
            heights[count] = bursts->items[i].height_bytes_per_s;
            volumes[count++] = bursts->items[i].bytes;
        }
    }
    train->height_bytes_per_s = median_of(heights, count);
    train->bytes = median_of(volumes, count);
}

int train_examine(struct train *train, const struct aid_samples *samples, const int *labels,
                  int cluster)
{
    const struct burst_cluster members = {samples, labels, cluster};
    double *scratch = malloc(2 * samples->bursts.count * sizeof(*scratch));

    *train = (struct train){0};
    if (!scratch)
        return -1;

    double period_s = find_period(scratch, list_gaps(&members, scratch));
    if (period_s >= MIN_PERIOD_STEPS * totals_step_s(samples->finder.totals)) {
        train->period_s = period_s;
        find_shape(train, &members, scratch);
        for (size_t i = 0; i < samples->count; i++)
            examine_sample(train, &members, i);
    }
    free(scratch);
    return 0;
}
