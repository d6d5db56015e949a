/* Finds the bursts in one job's own traffic. No other job's are mixed in, so a threshold will do.
 */
#include "miner/jobstats/bursts.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "miner/math/median.h"
#include "miner/method.h"

/* In shares of one OST's capacity, and the same as the attribution method's. */
#define FLOOR_SHARE 0.02
#define SMALLEST_BURST_S 1.5 /* at capacity */

#define SHORTEST_STREAM_S 120 /* a shorter job must move as much as one of this length */
#define LONGEST_PAUSE_S 3     /* a shorter silence does not end a burst */
#define MINOR_SHARE 0.1       /* of the typical burst: logs and the like */
#define STARTUP_SHARE 0.25    /* of the run: a start-up read is over by then */
#define FEWEST_BURSTS 3
#define PERIOD_TOLERANCE 0.3 /* of the period */
#define MEAN_TOLERANCE 0.25
#define IN_PHASE_SHARE 0.6
#define STEPS_PER_PERIOD 3 /* fewer do not resolve a period */
#define STEPS_PER_BURST 2  /* fewer do not show a burst's rate */

struct job_burst {
    size_t first; /* bins; `end` is past the last */
    size_t end;
    double bytes;
    double read_bytes;
    double bytes_per_s; /* at which most of its bytes moved */
    double osts;
    double middle_s; /* its centre of mass */
};

struct job_bursts {
    const struct job_series *series;
    struct job_burst *bursts;
    size_t count;
    double *scratch; /* one for each bin */
};

static double quantile_of(double *values, size_t count, double share)
{
    gsl_sort(values, 1, count);
    return values[(size_t)(share * (double)(count - 1) + 0.5)];
}

/* (sum of x)^2 / (sum of x^2) counts the OSTs that share a bin evenly, and all but ignores one that
 * only holds a log. Stragglers lower it in some bins, so the fullest bin speaks for the burst. */
static struct job_burst measure(const struct job_bursts *train, size_t first, size_t end)
{
    const struct job_series *series = train->series;
    struct job_burst burst = {.first = first, .end = end};
    size_t fullest = first;

    for (size_t i = first; i < end; i++) {
        burst.bytes += train->scratch[i - first] = series->bytes[i];
        burst.read_bytes += series->read_bytes[i];
        burst.middle_s += series->bytes[i] * ((double)i + 0.5) * series->bin_s;
        fullest = series->bytes[i] > series->bytes[fullest] ? i : fullest;
    }
    if (burst.bytes <= 0)
        return burst;
    burst.middle_s /= burst.bytes;
    burst.bytes_per_s = median_by_mass(train->scratch, end - first) / series->bin_s;
    burst.osts = pow(series->bytes[fullest], 2) / series->squares[fullest];
    return burst;
}

static void find_bursts(struct job_bursts *train, double floor_bytes_per_s)
{
    const struct job_series *series = train->series;
    size_t pause = (size_t)(LONGEST_PAUSE_S / series->bin_s);

    for (size_t i = 0; i < series->length; i++)
        train->scratch[i] = series->bytes[i];

    double threshold =
        2 * quantile_of(train->scratch, series->length, 0.25) + floor_bytes_per_s * series->bin_s;

    for (size_t first = 0; first < series->length; first++) {
        size_t end = first + 1;

        if (series->bytes[first] <= threshold)
            continue;
        for (size_t i = end; i < series->length && i <= end + pause; i++)
            end = series->bytes[i] > threshold ? i + 1 : end;
        train->bursts[train->count++] = measure(train, first, end);
        first = end;
    }
}

static void drop_bursts_below(struct job_bursts *train, double bytes)
{
    size_t kept = 0;

    for (size_t i = 0; i < train->count; i++)
        if (train->bursts[i].bytes >= bytes)
            train->bursts[kept++] = train->bursts[i];
    train->count = kept;
}

/* A first burst that reads, early, and is unlike the next. Returns the bin after it, or 0. */
static size_t take_startup_read(struct job_bursts *train, struct pattern *pattern)
{
    struct job_burst first = train->bursts[0];
    const struct job_burst *next = &train->bursts[1];

    if (train->count == 0 || first.read_bytes < 0.9 * first.bytes ||
        (double)first.end > STARTUP_SHARE * (double)train->series->length ||
        (train->count > 1 && next->read_bytes > first.read_bytes / 2))
        return 0;
    pattern->startup_read_bytes = first.read_bytes;
    pattern->startup_read_s = first.bytes / first.bytes_per_s;
    memmove(train->bursts, next, --train->count * sizeof(*next));
    return first.end;
}

static void drop_minor_bursts(struct job_bursts *train)
{
    for (size_t i = 0; i < train->count; i++)
        train->scratch[i] = train->bursts[i].bytes;
    if (train->count > 0)
        drop_bursts_below(train, MINOR_SHARE * median_of(train->scratch, train->count));
}

/* How much longer the burst took than at the rate that the job reaches without contention. */
static double stretch_s(const struct job_burst *burst, const struct pattern *pattern)
{
    return pattern->peak_is_lower_bound ? 0
                                        : fmax(0, burst->bytes / burst->bytes_per_s -
                                                      burst->bytes / pattern->burst_bytes_per_s);
}

/* The mean of the regular gaps: a median could only be a whole number of sampling steps. */
static double find_period_s(const struct job_bursts *train, const struct pattern *pattern)
{
    size_t gaps = train->count - 1, in_phase = 0;
    double sum_s = 0;

    for (size_t i = 0; i < gaps; i++) {
        const struct job_burst *burst = &train->bursts[i];

        train->scratch[i] = burst[1].middle_s - burst->middle_s -
                            (stretch_s(burst, pattern) + stretch_s(burst + 1, pattern)) / 2;
    }

    double usual_s = median_of(train->scratch, gaps);

    for (size_t i = 0; i < gaps; i++) {
        if (fabs(train->scratch[i] - usual_s) <=
            fmax(PERIOD_TOLERANCE * usual_s, train->series->step_s)) {
            sum_s += train->scratch[i];
            in_phase++;
        }
    }
    return (double)in_phase >= IN_PHASE_SHARE * (double)gaps ? sum_s / (double)in_phase : 0;
}

static bool describe_train(const struct job_bursts *train, struct pattern *pattern)
{
    const struct job_series *series = train->series;
    double bytes = 0, read_bytes = 0;

    for (size_t i = 0; i < train->count; i++) {
        bytes += train->bursts[i].bytes;
        read_bytes += train->bursts[i].read_bytes;
        train->scratch[i] = train->bursts[i].bytes_per_s;
    }
    pattern->burst_bytes = bytes / (double)train->count;
    pattern->read_share = read_bytes / bytes;
    pattern->burst_bytes_per_s = quantile_of(train->scratch, train->count, 0.75);
    pattern->peak_is_lower_bound =
        pattern->burst_bytes / pattern->burst_bytes_per_s < STEPS_PER_BURST * series->step_s;
    for (size_t i = 0; i < train->count; i++)
        train->scratch[i] = train->bursts[i].osts;
    pattern->footprint = (int)lround(quantile_of(train->scratch, train->count, 0.75));
    pattern->first_burst_s = (double)train->bursts[0].first * series->bin_s;
    pattern->period_s = find_period_s(train, pattern);
    return pattern->period_s >= STEPS_PER_PERIOD * series->step_s;
}

/* Whether the bursts, at their period, come to what the job moved from bin `first` on. */
static bool explains_mean(const struct job_bursts *train, size_t first,
                          const struct pattern *pattern)
{
    double bytes = measure(train, first, train->series->length).bytes;
    double length_s = (double)(train->series->length - first) * train->series->bin_s;

    for (size_t i = 0; i < train->count; i++)
        length_s -= stretch_s(&train->bursts[i], pattern);
    return fabs(pattern_mean_bytes_per_s(pattern) * length_s - bytes) <=
           MEAN_TOLERANCE * bytes + pattern->burst_bytes;
}

/* Whatever has no period is known by its mean rate, to which a start-up read counts. */
static bool describe_stream(const struct job_bursts *train, double least_bytes_per_s,
                            struct pattern *pattern)
{
    const struct job_series *series = train->series;
    struct job_burst all = measure(train, 0, series->length);
    double length_s = (double)series->length * series->bin_s;

    if (all.bytes < least_bytes_per_s * fmax(length_s, SHORTEST_STREAM_S))
        return false;
    pattern->steady = true;
    pattern->period_s = pattern->burst_bytes = pattern->first_burst_s = 0;
    pattern->startup_read_bytes = pattern->startup_read_s = 0;
    pattern->burst_bytes_per_s = all.bytes / length_s;
    pattern->peak_is_lower_bound = all.bytes_per_s > 2 * pattern->burst_bytes_per_s;
    pattern->read_share = all.read_bytes / all.bytes;
    pattern->footprint = (int)lround(all.osts);
    return true;
}

int job_pattern_find(struct job_pattern *result, const struct job_series *series,
                     double capacity_bytes_per_s)
{
    struct job_bursts train = {
        .series = series,
        .bursts = calloc(series->length / 2 + 2, sizeof(*train.bursts)),
        .scratch = calloc(series->length, sizeof(*train.scratch)),
    };
    int rc = train.bursts && train.scratch ? 0 : -1;

    *result = (struct job_pattern){0};
    TEXT_COPY(result->pattern.filesystem, series->filesystem);
    if (rc == 0) {
        find_bursts(&train, FLOOR_SHARE * capacity_bytes_per_s);
        drop_bursts_below(&train, SMALLEST_BURST_S * capacity_bytes_per_s);

        size_t first = take_startup_read(&train, &result->pattern);

        drop_minor_bursts(&train);
        result->bursts = (int)train.count;
        result->heavy =
            (train.count >= FEWEST_BURSTS && describe_train(&train, &result->pattern) &&
             explains_mean(&train, first, &result->pattern)) ||
            describe_stream(&train, MINER_HEAVY_SHARE * capacity_bytes_per_s, &result->pattern);
    }
    free(train.bursts);
    free(train.scratch);
    return rc;
}
