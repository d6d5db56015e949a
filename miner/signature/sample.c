/* Cuts an application's runs out of the stored traffic (Liu 2016, 4.2). */
#include "miner/signature/sample.h"

#include <math.h>
#include <stdlib.h>

/* A run that is less known than this would seem to lack bursts. */
#define MIN_COVERAGE 0.8
/* Of all OSTs together, so that one run takes at most 128 MB. */
#define MAX_GRID_CELLS 16e6
/* Read on each side of a run, to see the level that its first and last burst stand on. */
#define MARGIN_CELLS 2

/* Sums the OSTs and makes unknown rates 0. Returns the share of the time that is known. */
static double sum_targets(struct run_sample *sample, float *rates, size_t osts)
{
    double known = 0;

    for (size_t i = 0; i < sample->cells; i++) {
        bool seen = false;

        for (size_t ost = 0; ost < osts; ost++) {
            float *rate = &rates[ost * sample->cells + i];

            if (isnan(*rate))
                *rate = 0;
            else
                seen = true;
            sample->bytes_per_s[i] += *rate;
        }
        known += seen && i >= MARGIN_CELLS && i + MARGIN_CELLS < sample->cells;
    }
    return known / (double)(sample->cells - 2 * MARGIN_CELLS);
}

static void release_sample(struct run_sample *sample)
{
    for (size_t i = 0; i < sample->burst_count; i++)
        free(sample->bursts[i].bytes_per_s);
    free(sample->bursts);
    free(sample->bytes_per_s);
    *sample = (struct run_sample){0};
}

static int add_sample(struct sample_set *set, const struct run_sample *frame,
                      const struct traffic_grid *grid, const struct signature_options *options)
{
    struct run_sample *sample = &set->items[set->count++];
    float *rates = options->reads ? grid->read_bytes_per_s : grid->write_bytes_per_s;

    *sample = *frame;
    sample->bytes_per_s = calloc(sample->cells, sizeof(*sample->bytes_per_s));
    if (!sample->bytes_per_s)
        return -1;
    if (sum_targets(sample, rates, grid->target_count) < MIN_COVERAGE) {
        release_sample(&set->items[--set->count]);
        return 0;
    }
    if (options->method != SIGNATURE_IOSI)
        return 0;
    return ost_bursts_find(sample, rates, grid->target_count, set->step_s);
}

int sample_set_read(struct sample_set *set, struct kb *kb, const struct kb_filesystem *filesystem,
                    const struct app_runs *app, const struct signature_options *options,
                    struct error *err)
{
    double step_s = fmax(1, (double)filesystem->step_ms / 1000);
    double first_s = (double)filesystem->first_ms / 1000;
    double max_s = fmin(SIGNATURE_MAX_SECONDS, MAX_GRID_CELLS / filesystem->target_count * step_s);
    double shortest_s = run_false_start_s(app);

    *set = (struct sample_set){.osts = filesystem->target_count, .step_s = step_s};
    for (size_t i = app->count; i-- > 0 && set->count < SIGNATURE_MAX_RUNS;) {
        const struct run *run = &app->runs[i];
        /* Cells that keep step with the counters are not blurred a second time. */
        double from_s =
            first_s + (floor((run->start_s - first_s) / step_s) - MARGIN_CELLS) * step_s;
        struct run_sample frame = {.duration_s = fmin(run->end_s - run->start_s, max_s),
                                   .first_cell_s = from_s - run->start_s};

        if (run->end_s <= first_s || run->start_s * 1000 >= (double)filesystem->last_ms ||
            run->end_s - run->start_s < shortest_s)
            continue;
        frame.cells = (size_t)ceil((frame.duration_s - frame.first_cell_s) / step_s) + MARGIN_CELLS;

        struct traffic_grid *grid = kb_traffic_grid(kb, filesystem->name, llround(from_s * 1000),
                                                    llround(step_s * 1000), frame.cells, err);
        if (!grid)
            return -1;
        int rc = add_sample(set, &frame, grid, options);
        traffic_grid_destroy(grid);
        if (rc < 0)
            return error_no_memory(err);
    }
    return 0;
}

void sample_set_release(struct sample_set *set)
{
    while (set->count > 0)
        release_sample(&set->items[--set->count]);
}
