/* Smoothing with the discrete Meyer wavelet. */
#pragma once

#include <stddef.h>

#define WAVELET_REACH 30 /* taps on each side of the centre */
#define WAVELET_TAPS (2 * WAVELET_REACH + 1)

/* The low-pass filter, which is symmetric and so serves both directions. */
struct wavelet {
    double taps[WAVELET_TAPS];
};

void wavelet_meyer(struct wavelet *wavelet);

/* Replaces `signal` by its approximation at `level`: the inverse transform with all detail set to
 * zero. The signal is zero beyond its ends. -1 when memory runs out. */
int wavelet_approximate(const struct wavelet *wavelet, double *signal, size_t length, int level);
