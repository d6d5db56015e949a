/* Finds the bursts in summed traffic (Liu 2016, 4.4.1 and 4.4.2). */
#pragma once

#include "miner/aid/totals.h"
#include "miner/math/wavelet.h"

struct aid_burst {
    double start_s;
    double end_s;
    double centre_s; /* of its volume, which is finer than the sampling step */
    double height_bytes_per_s;
    double bytes;
    double known_s; /* the known time from the start of the search to this burst */
};

struct burst_list {
    struct aid_burst *items; /* in order of time; release with free() */
    size_t count;
    size_t capacity;
};

struct burst_finder {
    struct fs_totals *totals;
    enum aid_direction direction;
    const struct wavelet *wavelet;
    double background_bytes_per_s; /* taken off the traffic first */
    double min_bytes_per_s;        /* a lower crest is no burst */
};

/* Appends the bursts centred in [from_s, to_s), except those that touch unknown time, and says how
 * much of the range is known. */
int bursts_find(const struct burst_finder *finder, double from_s, double to_s,
                struct burst_list *bursts, double *known_s, struct error *err);
