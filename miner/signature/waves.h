/* The bursts of each prepared sample, as the wavelet separates them (Liu 2016, 4.4.2). */
#pragma once

#include "miner/signature/sample.h"

struct wave {
    size_t sample;
    size_t start, crest, end; /* in seconds; `end` is past the last */
    double centre_s;          /* of its volume */
    double bytes;
    double likeness; /* its correlation with the average burst, from 0 to 1 */
};

struct waves {
    struct wave *items; /* of all samples, by crest; release with free() */
    size_t count, capacity;
};

/* -1 when memory runs out. */
int waves_find(struct waves *waves, const struct prepared *prepared);
