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

struct survey {
    const struct traffic_grid *grid;
    enum direction direction;
    size_t first; /* the burst's cells */
    size_t end;
    double *levels; /* of each target around the burst */
    double *gains;  /* of each target over its level, summed over the burst's cells */
    double *scratch;
};

static void survey_target(struct survey *survey, size_t target)
{
    const float *row = totals_grid_row(survey->grid, survey->direction, target);
    size_t count = 0;
    double gain = 0;

    for (size_t i = 0; i < survey->grid->length; i++)
        if ((i < survey->first || i >= survey->end) && !isnan(row[i]))
            survey->scratch[count++] = row[i];
    survey->levels[target] = count ? median_of(survey->scratch, count) : 0;
    for (size_t i = survey->first; i < survey->end; i++)
        gain += row[i] - survey->levels[target];
    survey->gains[target] = isnan(gain) ? 0 : fmax(gain, 0);
}

static void measure(struct survey *survey, struct footprint *footprint)
{
    size_t targets = survey->grid->target_count;
    size_t cells = survey->end - survey->first;
    double *rates = survey->scratch;

    for (size_t target = 0; target < targets; target++)
        survey_target(survey, target);
    memcpy(survey->scratch, survey->gains, targets * sizeof(*survey->gains));
    double min_gain = MIN_GAIN_SHARE * median_by_mass(survey->scratch, targets);

    memset(rates, 0, cells * sizeof(*rates));
    for (size_t target = 0; target < targets; target++) {
        const float *row = totals_grid_row(survey->grid, survey->direction, target);

        if (survey->gains[target] <= min_gain)
            continue;
        footprint->targets++;
        footprint->bytes += survey->gains[target] * (double)survey->grid->step_ms / 1000;
        for (size_t i = 0; i < cells; i++)
            rates[i] += fmax(row[survey->first + i] - survey->levels[target], 0);
    }
    /* The cells on the flanks are only partly filled, and must not drag the rate down. */
    footprint->bytes_per_s = median_by_mass(rates, cells);
}

int footprint_measure(struct footprint *footprint, const struct burst_finder *finder,
                      const struct burst *burst, double period_s, struct error *err)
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
        struct survey survey = {
            .grid = grid,
            .direction = finder->direction,
            .first = (size_t)margin,
            .end = grid->length - (size_t)margin,
            .levels = memory,
            .gains = memory + grid->target_count,
            .scratch = memory + 2 * grid->target_count,
        };
        measure(&survey, footprint);
    }
    free(memory);
    traffic_grid_destroy(grid);
    return rc;
}
