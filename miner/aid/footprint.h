/* The OSTs that take part in a burst, and its size on those alone (Liu 2016, 5.3.3). */
#pragma once

#include "miner/aid/bursts.h"

struct footprint {
    int targets; /* 0 where the OSTs' own traffic does not show the burst */
    double bytes;
    double bytes_per_s;
};

/* Each burst is measured by itself, since new files land on other OSTs, in any order. */
int footprint_measure(struct footprint *footprint, const struct burst_finder *finder,
                      const struct aid_burst *burst, double period_s, struct error *err);
