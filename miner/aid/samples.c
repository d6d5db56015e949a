/* An application's samples: the bursts in summed traffic during each of its runs. */
#include "miner/aid/samples.h"

#include <math.h>
#include <stdlib.h>

/* A run that is less known than this says nothing for or against a pattern. */
#define MIN_COVERAGE 0.5

struct cell_sum {
    double sum;
    double count;
};

/* Adds the known cells below `limit`. */
static int sum_cells(const struct burst_finder *finder, const struct aid_sample *sample,
                     double limit, struct cell_sum *sum, struct error *err)
{
    struct total_series series;

    if (totals_read(finder->totals, finder->direction, sample->run->start_s, sample->end_s, &series,
                    err) < 0)
        return -1;
    for (size_t i = 0; i < series.length; i++) {
        if (series.bytes_per_s[i] < limit) {
            sum->sum += series.bytes_per_s[i];
            sum->count++;
        }
    }
    free(series.bytes_per_s);
    return 0;
}

static int choose_runs(struct aid_samples *samples, struct cell_sum *all, struct error *err)
{
    double step_s = totals_step_s(samples->finder.totals);

    for (size_t i = samples->app->count; i > 0 && samples->count < SAMPLES_MAX_RUNS; i--) {
        const struct run *run = &samples->app->runs[i - 1];
        struct aid_sample sample = {
            .run = run,
            .end_s = fmin(run->end_s, run->start_s + SAMPLE_MAX_CELLS * step_s),
        };
        struct cell_sum known = {0};

        if (sum_cells(&samples->finder, &sample, INFINITY, &known, err) < 0)
            return -1;
        if (known.count * step_s < MIN_COVERAGE * (sample.end_s - run->start_s))
            continue;
        samples->items[samples->count++] = sample;
        all->sum += known.sum;
        all->count += known.count;
    }
    return 0;
}

/* The mean of all the points that lie below the overall mean (Liu 2016, 4.4.1). */
static int find_background(struct aid_samples *samples, double mean, struct error *err)
{
    struct cell_sum quiet = {0};

    for (size_t i = 0; i < samples->count; i++)
        if (sum_cells(&samples->finder, &samples->items[i], mean, &quiet, err) < 0)
            return -1;
    samples->finder.background_bytes_per_s = quiet.count > 0 ? quiet.sum / quiet.count : mean;
    return 0;
}

static int find_bursts(struct aid_samples *samples, struct aid_sample *sample, struct error *err)
{
    struct burst_list *bursts = &samples->bursts;

    sample->first_burst = bursts->count;
    if (bursts_find(&samples->finder, sample->run->start_s, sample->end_s, bursts, &sample->known_s,
                    err) < 0)
        return -1;
    if (bursts->count - sample->first_burst > SAMPLE_MAX_BURSTS) {
        bursts->count = sample->first_burst + SAMPLE_MAX_BURSTS;
        sample->end_s = bursts->items[bursts->count].centre_s;
        sample->known_s = bursts->items[bursts->count].known_s;
    }
    sample->burst_count = bursts->count - sample->first_burst;
    return 0;
}

int samples_collect(struct aid_samples *samples, const struct app_runs *app,
                    const struct burst_finder *finder, struct error *err)
{
    struct cell_sum all = {0};

    *samples = (struct aid_samples){.app = app, .finder = *finder};
    if (choose_runs(samples, &all, err) < 0)
        return -1;
    if (samples->count == 0)
        return 0;
    if (find_background(samples, all.sum / all.count, err) < 0)
        return -1;
    for (size_t i = 0; i < samples->count; i++)
        if (find_bursts(samples, &samples->items[i], err) < 0)
            return -1;
    return 0;
}

void samples_release(struct aid_samples *samples)
{
    free(samples->bursts.items);
    samples->bursts = (struct burst_list){0};
}
