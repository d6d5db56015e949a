/* Dynamic time warping (Berndt and Clifford 1994). */
#include "miner/math/dtw.h"

#include <math.h>
#include <stdlib.h>

/* Which series advanced to reach a pair. The pair (i, j) is at place j - i + reach of row i. */
enum move {
    MOVE_BOTH,
    MOVE_REFERENCE,
    MOVE_OTHER,
};

static void trace_back(const unsigned char *moves, const double *other, size_t length, size_t reach,
                       double *warped)
{
    size_t j = length - 1;

    for (size_t i = length; i-- > 0;) {
        const unsigned char *row = moves + i * (2 * reach + 1);
        double sum = other[j];
        size_t count = 1;

        for (; row[j + reach - i] == MOVE_OTHER; count++)
            sum += other[--j];
        warped[i] = sum / (double)count;
        j -= row[j + reach - i] == MOVE_BOTH;
    }
}

/* Turns the previous row's costs into this row's, in place. */
static void advance(double *costs, unsigned char *moves, double value, const double *other,
                    size_t length, size_t reach, size_t i)
{
    for (size_t at = 0; at <= 2 * reach; at++) {
        double best = costs[at];

        if (i + at < reach || i + at - reach >= length) {
            costs[at] = INFINITY;
            continue;
        }
        if (at < 2 * reach && costs[at + 1] < best) {
            best = costs[at + 1];
            moves[at] = MOVE_REFERENCE;
        }
        if (at > 0 && costs[at - 1] < best) {
            best = costs[at - 1];
            moves[at] = MOVE_OTHER;
        }
        costs[at] = best + fabs(value - other[i + at - reach]);
    }
}

double dtw_warp(const double *reference, const double *other, size_t length, size_t reach,
                double *warped)
{
    size_t width = 2 * reach + 1;
    unsigned char *moves = calloc(length + 1, width);
    double *costs = calloc(width, sizeof(*costs));
    double total = -1;

    if (moves && costs) {
        for (size_t at = 0; at < width; at++)
            costs[at] = at == reach ? 0 : INFINITY;
        for (size_t i = 0; i < length; i++)
            advance(costs, moves + i * width, reference[i], other, length, reach, i);
        trace_back(moves, other, length, reach, warped);
        total = costs[reach];
    }
    free(moves);
    free(costs);
    return total;
}
