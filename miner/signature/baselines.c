/* What IOSI is measured against: time warping (Liu 2016, 4.5.1) and the plain median. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "miner/math/dtw.h"
#include "miner/math/median.h"
#include "miner/signature/sample.h"

/* Bounds time and memory. Runs of up to 90 minutes are warped freely. */
#define MAX_DTW_PAIRS 64e6

/* Each further sample is warped onto the mean of those before it. */
int signature_by_dtw(struct signature *signature, const struct prepared *prepared)
{
    size_t seconds = prepared->seconds;
    size_t reach = (size_t)fmin((double)seconds, MAX_DTW_PAIRS / 2 / (double)seconds);
    double *warped = calloc(seconds, sizeof(*warped));
    int rc = warped ? signature_allocate(signature, (double)seconds) : -1;
    double *mean = signature->bytes_per_s;

    if (rc == 0)
        memcpy(mean, prepared->rows[0], seconds * sizeof(*mean));
    for (size_t row = 1; rc == 0 && row < prepared->count; row++) {
        if (dtw_warp(mean, prepared->rows[row], seconds, reach, warped) < 0)
            rc = -1;
        for (size_t i = 0; i < seconds; i++)
            mean[i] += (warped[i] - mean[i]) / (double)(row + 1);
    }
    signature->runs_used = prepared->count;
    free(warped);
    return rc;
}

int signature_by_median(struct signature *signature, const struct sample_set *set)
{
    double values[SIGNATURE_MAX_RUNS];

    for (size_t i = 0; i < set->count; i++)
        values[i] = set->items[i].duration_s;
    if (signature_allocate(signature, median_of(values, set->count)) < 0)
        return -1;
    for (size_t second = 0; second < signature->seconds; second++) {
        size_t count = 0;

        for (const struct run_sample *sample = set->items; sample < set->items + set->count;
             sample++) {
            double cell = ((double)second + 0.5 - sample->first_cell_s) / set->step_s;

            if ((double)second < sample->duration_s)
                values[count++] = sample->bytes_per_s[(size_t)cell];
        }
        signature->bytes_per_s[second] = median_of(values, count);
    }
    signature->runs_used = set->count;
    return 0;
}
