/* Dynamic time warping (Berndt and Clifford 1994). */
#pragma once

#include <stddef.h>

/* Matches two series of one length, no point further than `reach` from its partner, so that the
 * absolute differences have the least sum. warped[i] is the mean of the points of `other` that
 * are matched to reference[i]. Takes length * (2 * reach + 1) bytes. Returns that sum, or -1 when
 * memory runs out. */
double dtw_warp(const double *reference, const double *other, size_t length, size_t reach,
                double *warped);
