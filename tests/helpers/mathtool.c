/* Runs the miner's mathematics on numbers from standard input, for comparison with references. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/units.h"
#include "miner/math/dtw.h"
#include "miner/math/lof.h"
#include "miner/math/optics.h"
#include "miner/math/wavelet.h"

#define MAX_NUMBERS 8192

static double numbers[MAX_NUMBERS];

static size_t read_numbers(void)
{
    char word[64];
    size_t count = 0;

    while (count < MAX_NUMBERS && scanf("%63s", word) == 1 &&
           units_parse_real(word, &numbers[count]))
        count++;
    return count;
}

static int print_numbers(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%.17g\n", values[i]);
    return EXIT_SUCCESS;
}

/* The input is min_points, max_radius and the radius to cut at, then each point's x and y. */
static int run_optics(size_t count)
{
    static struct optics_point points[MAX_NUMBERS / 2];
    static struct optics_step steps[MAX_NUMBERS / 2];
    static int labels[MAX_NUMBERS / 2];

    for (size_t i = 0; i < count; i++)
        points[i] = (struct optics_point){numbers[3 + 2 * i], numbers[4 + 2 * i]};
    if (optics_order(points, count, (size_t)numbers[0], numbers[1], steps) < 0)
        return EXIT_FAILURE;
    optics_cut(steps, count, numbers[2], labels);
    for (size_t i = 0; i < count; i++)
        printf("%zu %.17g %.17g %d\n", steps[i].point, steps[i].reachability,
               steps[i].core_distance, labels[steps[i].point]);
    return EXIT_SUCCESS;
}

/* The input is the number of neighbours, then each point's x and y. */
static int run_lof(size_t count)
{
    static struct lof_point points[MAX_NUMBERS / 2];
    static double factors[MAX_NUMBERS / 2];

    for (size_t i = 0; i < count; i++)
        points[i] = (struct lof_point){numbers[1 + 2 * i], numbers[2 + 2 * i]};
    if (lof_factors(points, count, (size_t)numbers[0], factors) < 0)
        return EXIT_FAILURE;
    return print_numbers(factors, count);
}

/* The input is the reach, then both series. The output is the cost, then the warped series. */
static int run_dtw(size_t length)
{
    static double out[MAX_NUMBERS];

    out[0] = dtw_warp(numbers + 1, numbers + 1 + length, length, (size_t)numbers[0], out + 1);
    return print_numbers(out, length + 1);
}

int main(int argc, char **argv)
{
    const char *what = argc == 2 ? argv[1] : "";
    size_t count = read_numbers();
    struct wavelet wavelet;

    wavelet_meyer(&wavelet);
    if (strcmp(what, "taps") == 0)
        return print_numbers(wavelet.taps, WAVELET_TAPS);
    /* The input is the level, then the signal. */
    if (strcmp(what, "approximate") == 0 && count > 0 &&
        wavelet_approximate(&wavelet, numbers + 1, count - 1, (int)numbers[0]) == 0)
        return print_numbers(numbers + 1, count - 1);
    if (strcmp(what, "optics") == 0 && count >= 3)
        return run_optics((count - 3) / 2);
    if (strcmp(what, "lof") == 0 && count >= 5)
        return run_lof((count - 1) / 2);
    if (strcmp(what, "dtw") == 0 && count >= 3)
        return run_dtw((count - 1) / 2);
    return EXIT_FAILURE;
}
