/* Smoothing with the discrete Meyer wavelet. */
#include "miner/math/wavelet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QUADRATURE_POINTS 1024
#define OVERHANG ((size_t)2 * WAVELET_REACH)

/* H(w) = sqrt(2) phi(2w), where phi is the spectrum of Meyer's scaling function (Daubechies, Ten
 * Lectures on Wavelets, 4.2.1 and 5.2). */
static double meyer_response(double omega)
{
    double x = fmin(fmax(3 * omega / M_PI - 1, 0), 1);
    double nu = x * x * x * x * (35 + x * (-84 + x * (70 - 20 * x)));

    return M_SQRT2 * cos(M_PI_2 * nu);
}

void wavelet_meyer(struct wavelet *wavelet)
{
    for (int n = 0; n <= WAVELET_REACH; n++) {
        double sum = 0;

        for (int i = 0; i < QUADRATURE_POINTS; i++) {
            double omega = M_PI * (i + 0.5) / QUADRATURE_POINTS;

            sum += meyer_response(omega) * cos(n * omega);
        }
        wavelet->taps[WAVELET_REACH - n] = sum / QUADRATURE_POINTS;
        wavelet->taps[WAVELET_REACH + n] = sum / QUADRATURE_POINTS;
    }
}

static void analyse(const struct wavelet *wavelet, const double *padded, double *coarse,
                    size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const double *window = padded + 2 * k;
        double sum = wavelet->taps[WAVELET_REACH] * window[WAVELET_REACH];

        for (size_t n = 0; n < WAVELET_REACH; n++)
            sum += wavelet->taps[n] * (window[n] + window[OVERHANG - n]);
        coarse[k] = sum;
    }
}

static void synthesise(const struct wavelet *wavelet, const double *coarse, double *signal,
                       size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const double *window = coarse + (i + 1) / 2;
        double sum = 0;

        for (size_t n = i % 2; n < WAVELET_TAPS; n += 2)
            sum += wavelet->taps[n] * window[n / 2];
        signal[i] = sum;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): one call for each level */
int wavelet_approximate(const struct wavelet *wavelet, double *signal, size_t length, int level)
{
    if (level <= 0 || length == 0)
        return 0;

    size_t count = (length + WAVELET_TAPS) / 2;
    size_t padded_length = length + 2 * OVERHANG;
    double *padded = calloc(padded_length + count, sizeof(*padded));
    if (!padded)
        return -1;

    double *coarse = padded + padded_length;
    memcpy(padded + OVERHANG, signal, length * sizeof(*signal));
    analyse(wavelet, padded, coarse, count);
    int rc = wavelet_approximate(wavelet, coarse, count, level - 1);
    if (rc == 0)
        synthesise(wavelet, coarse, signal, length);
    free(padded);
    return rc;
}
