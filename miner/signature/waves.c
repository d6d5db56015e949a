/* The bursts of each prepared sample, as the wavelet separates them (Liu 2016, 4.4.2). */
#include "miner/signature/waves.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "miner/math/wavelet.h"

#define LEVEL 2
#define SHAPE_POINTS 128
#define WINDOW 4 /* mean burst lengths over which shapes are compared */

static double mean_crest(const double *smooth, size_t seconds)
{
    double sum = 0, count = 0;

    for (size_t i = 1; i + 1 < seconds; i++) {
        if (smooth[i] > 0 && smooth[i] > smooth[i - 1] && smooth[i] >= smooth[i + 1]) {
            sum += smooth[i];
            count++;
        }
    }
    return count > 0 ? sum / count : INFINITY;
}

static void weigh(struct wave *wave, const double *row)
{
    double moment = 0;

    for (size_t i = wave->start; i < wave->end; i++) {
        wave->bytes += row[i];
        moment += row[i] * (double)i;
    }
    wave->centre_s = wave->bytes > 0 ? moment / wave->bytes : (double)wave->crest;
}

/* Only a trough below the mean crest parts two bursts. */
static int split(struct waves *waves, const struct prepared *prepared, size_t sample,
                 const double *smooth)
{
    size_t seconds = prepared->seconds, previous_end = 0;
    double threshold = mean_crest(smooth, seconds);

    for (size_t i = 0; i < seconds; i++) {
        struct wave wave = {.sample = sample, .start = i, .crest = i};

        if (smooth[i] < threshold)
            continue;
        while (wave.start > previous_end && smooth[wave.start - 1] < smooth[wave.start])
            wave.start--;
        for (; i + 1 < seconds && (smooth[i] >= threshold || smooth[i + 1] < smooth[i]); i++)
            if (smooth[i] > smooth[wave.crest])
                wave.crest = i;
        previous_end = wave.end = i + 1;
        weigh(&wave, prepared->rows[sample]);
        if (ARRAY_RESERVE(waves->items, waves->capacity, waves->count + 1) < 0)
            return -1;
        waves->items[waves->count++] = wave;
    }
    return 0;
}

/* The burst as it was before the wavelet, alone in a window around its centre. */
static void shape_of(const struct wave *wave, const struct prepared *prepared, double window_s,
                     double *shape)
{
    for (size_t i = 0; i < SHAPE_POINTS; i++) {
        double at = round(wave->centre_s + window_s * (((double)i + 0.5) / SHAPE_POINTS - 0.5));
        bool inside = at >= (double)wave->start && at < (double)wave->end;

        shape[i] = inside ? prepared->rows[wave->sample][(size_t)at] : 0;
    }
}

static void compare_shapes(struct waves *waves, const struct prepared *prepared)
{
    double reference[SHAPE_POINTS] = {0}, shape[SHAPE_POINTS], window_s = 0;

    for (size_t w = 0; w < waves->count; w++)
        window_s +=
            WINDOW * (double)(waves->items[w].end - waves->items[w].start) / (double)waves->count;
    for (size_t w = 0; w < waves->count; w++) {
        shape_of(&waves->items[w], prepared, window_s, shape);
        for (size_t i = 0; i < SHAPE_POINTS; i++)
            reference[i] += shape[i];
    }
    for (size_t w = 0; w < waves->count; w++) {
        shape_of(&waves->items[w], prepared, window_s, shape);
        waves->items[w].likeness =
            fmax(0, gsl_stats_correlation(shape, 1, reference, 1, SHAPE_POINTS));
    }
}

static int compare_crests(const void *left, const void *right)
{
    const struct wave *a = left, *b = right;

    if (a->crest != b->crest)
        return a->crest < b->crest ? -1 : 1;
    return (a->sample > b->sample) - (a->sample < b->sample);
}

int waves_find(struct waves *waves, const struct prepared *prepared)
{
    double *smooth = calloc(prepared->seconds, sizeof(*smooth));
    struct wavelet wavelet;
    int rc = smooth ? 0 : -1;

    *waves = (struct waves){0};
    wavelet_meyer(&wavelet);
    for (size_t i = 0; rc == 0 && i < prepared->count; i++) {
        memcpy(smooth, prepared->rows[i], prepared->seconds * sizeof(*smooth));
        rc = wavelet_approximate(&wavelet, smooth, prepared->seconds, LEVEL);
        if (rc == 0)
            rc = split(waves, prepared, i, smooth);
    }
    free(smooth);
    if (rc == 0 && waves->count > 0) {
        qsort(waves->items, waves->count, sizeof(*waves->items), compare_crests);
        compare_shapes(waves, prepared);
    }
    return rc;
}
