/* The OSTs that take part in a burst, and its size on those alone (Liu 2016, 5.3.3). */
#include "miner/aid/footprint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "miner/math/median.h"

#define MARGIN_CELLS 12
/* An OST takes part if it gains this share of what a typical one does. Below a half, since some
 * may hold two stripes where others hold one. */
#define MIN_GAIN_SHARE 0.4

struct footprint_work {
    const struct traffic_grid *grid;
    enum aid_direction direction;
    size_t first; /* the burst's cells */
    size_t end;
    double *levels; /* of each target around the burst */
    double *gains;  /* of each target over its level, summed over the burst's cells */
    double *scratch;
};

static void measure_target(struct footprint_work *work, size_t target)
{
    const float *row = totals_grid_row(work->grid, work->direction, target);
    size_t count = 0;
    double gain = 0;

    for (size_t i = 0; i < work->grid->length; i++)
        if ((i < work->first || i >= work->end) && !isnan(row[i]))
            work->scratch[count++] = row[i];
    work->levels[target] = count ? median_of(work->scratch, count) : 0;
    for (size_t i = work->first; i < work->end; i++)
        gain += row[i] - work->levels[target];
    work->gains[target] = isnan(gain) ? 0 : fmax(gain, 0);
}

static void measure(struct footprint_work *work, struct footprint *footprint)
{
    size_t targets = work->grid->target_count;
    size_t cells = work->end - work->first;
    double *rates = work->scratch;

    for (size_t target = 0; target < targets; target++)
        measure_target(work, target);
    memcpy(work->scratch, work->gains, targets * sizeof(*work->gains));
    double min_gain = MIN_GAIN_SHARE * median_by_mass(work->scratch, targets);

    memset(rates, 0, cells * sizeof(*rates));
    for (size_t target = 0; target < targets; target++) {
        const float *row = totals_grid_row(work->grid, work->direction, target);

        if (work->gains[target] <= min_gain)
            continue;
        footprint->targets++;
        footprint->bytes += work->gains[target] * (double)work->grid->step_ms / 1000;
        for (size_t i = 0; i < cells; i++)
            rates[i] += fmax(row[work->first + i] - work->levels[target], 0);
    }
    /* The cells on the flanks are only partly filled, and must not drag the rate down. */
    footprint->bytes_per_s = median_by_mass(rates, cells);
}

int footprint_measure(struct footprint *footprint, const struct burst_finder *finder,
                      const struct aid_burst *burst, double period_s, struct error *err)
{
    double step_s = totals_step_s(finder->totals);
    double duration_s = burst->end_s - burst->start_s;
    double margin = fmin(fmax(floor((period_s - duration_s) / step_s / 2), 1), MARGIN_CELLS);
    /* Aiming at the middle of the outer cells keeps rounding from adding one. */
    double reach_s = (margin - 0.5) * step_s;
    struct traffic_grid *grid =
        totals_by_target(finder->totals, burst->start_s - reach_s, burst->end_s + reach_s, err);

    *footprint = (struct footprint){0};
    if (!grid)
        return -1;

    double *memory = calloc(3 * grid->target_count + grid->length, sizeof(*memory));
    int rc = memory ? 0 : error_no_memory(err);
    if (memory) {
        struct footprint_work work = {
            .grid = grid,
            .direction = finder->direction,
            .first = (size_t)margin,
            .end = grid->length - (size_t)margin,
            .levels = memory,
            .gains = memory + grid->target_count,
            .scratch = memory + 2 * grid->target_count,
        };
        measure(&work, footprint);
    }
    free(memory);
    traffic_grid_destroy(grid);
    return rc;
}
