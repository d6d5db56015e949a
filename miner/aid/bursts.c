/* Finds the bursts in summed traffic (Liu 2016, 4.4.1 and 4.4.2). */
#include "miner/aid/bursts.h"

#include <math.h>
#include <stdlib.h>

#include "common/array.h"

#define WAVELET_LEVEL 2
/* Read beyond the range, so that a burst on its edge is seen whole. */
#define MARGIN_CELLS 32
/* A trough parts two bursts only below this share of the lower one. Otherwise the ripple on top of
 * a low burst would cut it up whenever higher bursts raise the mean crest. */
#define TROUGH_SHARE 0.5
/* A burst's flanks end at this share of its height. */
#define EDGE_SHARE 0.25

struct burst_search {
    const struct burst_finder *finder;
    double from_s;
    double to_s;
    struct total_series series; /* without the background */
    double *smooth;             /* two points for each cell */
    size_t length;
    size_t counted_cells; /* those already in known_s */
    double known_s;
    struct burst_list *bursts;
};

static void remove_background(struct total_series *series, double background_bytes_per_s)
{
    for (size_t i = 0; i < series->length; i++)
        if (!isnan(series->bytes_per_s[i]))
            series->bytes_per_s[i] = fmax(series->bytes_per_s[i] - background_bytes_per_s, 0);
}

/* Halves the step by interpolation, which keeps narrow bursts alive through the transform. */
static void refine(const struct total_series *series, double *fine)
{
    for (size_t i = 0; i < series->length; i++) {
        fine[2 * i] = isnan(series->bytes_per_s[i]) ? 0 : series->bytes_per_s[i];
        if (i > 0)
            fine[2 * i - 1] = (fine[2 * i - 2] + fine[2 * i]) / 2;
    }
}

static double cell_start_s(const struct total_series *series, size_t cell)
{
    return series->start_s + (double)cell * series->step_s;
}

static void count_known(struct burst_search *search, size_t end_cell)
{
    const struct total_series *series = &search->series;

    for (; search->counted_cells < end_cell; search->counted_cells++) {
        double start_s = cell_start_s(series, search->counted_cells);
        double inside_s =
            fmin(start_s + series->step_s, search->to_s) - fmax(start_s, search->from_s);

        if (inside_s > 0 && !isnan(series->bytes_per_s[search->counted_cells]))
            search->known_s += inside_s;
    }
}

/* Measures the wave between two troughs. Its volume comes from the traffic as it was sampled. */
static int add_burst(struct burst_search *search, size_t first, size_t last, double height)
{
    const struct total_series *series = &search->series;
    struct burst_list *bursts = search->bursts;
    double sum = 0;
    double moment = 0;

    if (height <= 0 || height < search->finder->min_bytes_per_s)
        return 0;
    while (search->smooth[first] < EDGE_SHARE * height)
        first++;
    while (search->smooth[last] < EDGE_SHARE * height)
        last--;
    first /= 2;
    last = (last + 1) / 2;
    for (size_t i = first; i <= last; i++) {
        sum += series->bytes_per_s[i];
        moment += series->bytes_per_s[i] * ((double)i + 0.5);
    }
    if (isnan(sum) || sum <= 0)
        return 0;

    double centre_s = series->start_s + moment / sum * series->step_s;
    if (centre_s < search->from_s || centre_s >= search->to_s)
        return 0;
    if (ARRAY_RESERVE(bursts->items, bursts->capacity, bursts->count + 1) < 0)
        return -1;
    count_known(search, (size_t)(moment / sum));
    bursts->items[bursts->count++] = (struct aid_burst){
        .start_s = cell_start_s(series, first),
        .end_s = cell_start_s(series, last + 1),
        .centre_s = centre_s,
        .height_bytes_per_s = height,
        .bytes = sum * series->step_s,
        .known_s = search->known_s,
    };
    return 0;
}

static bool is_crest(const struct burst_search *search, size_t i)
{
    const double *smooth = search->smooth;

    return i > 0 && i + 1 < search->length && smooth[i] > smooth[i - 1] &&
           smooth[i] >= smooth[i + 1] && smooth[i] >= search->finder->min_bytes_per_s;
}

static double mean_crest(const struct burst_search *search)
{
    double sum = 0;
    size_t count = 0;

    for (size_t i = 0; i < search->length; i++) {
        if (is_crest(search, i)) {
            sum += search->smooth[i];
            count++;
        }
    }
    return count ? sum / (double)count : 0;
}

/* Only troughs below the mean crest part bursts. */
static int split_waves(struct burst_search *search)
{
    const double *smooth = search->smooth;
    double threshold = mean_crest(search);
    double height = 0;
    size_t first = 0;
    size_t trough = 0;

    for (size_t i = 0; i < search->length; i++) {
        if (smooth[i] < smooth[trough])
            trough = i;
        if (!is_crest(search, i))
            continue;
        if (height == 0) {
            first = trough;
        } else if (smooth[trough] < fmin(threshold, TROUGH_SHARE * fmin(height, smooth[i]))) {
            if (add_burst(search, first, trough, height) < 0)
                return -1;
            first = trough;
            height = 0;
        }
        height = fmax(height, smooth[i]);
        trough = i;
    }
    return add_burst(search, first, trough, height);
}

int bursts_find(const struct burst_finder *finder, double from_s, double to_s,
                struct burst_list *bursts, double *known_s, struct error *err)
{
    struct burst_search search = {
        .finder = finder, .from_s = from_s, .to_s = to_s, .bursts = bursts};
    double margin_s = MARGIN_CELLS * totals_step_s(finder->totals);
    int rc = -1;

    if (totals_read(finder->totals, finder->direction, from_s - margin_s, to_s + margin_s,
                    &search.series, err) < 0)
        return -1;
    remove_background(&search.series, finder->background_bytes_per_s);
    search.length = 2 * search.series.length - 1;
    search.smooth = calloc(search.series.length, 2 * sizeof(*search.smooth));
    if (search.smooth) {
        refine(&search.series, search.smooth);
        if (wavelet_approximate(finder->wavelet, search.smooth, search.length, WAVELET_LEVEL) == 0)
            rc = split_waves(&search);
    }
    count_known(&search, search.series.length);
    *known_s = search.known_s;
    free(search.smooth);
    free(search.series.bytes_per_s);
    return rc < 0 ? error_no_memory(err) : 0;
}
