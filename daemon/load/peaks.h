/* Learns from the history what rate each OST reaches, a little at a time so that recording goes on.
 */
#pragma once

#include "knowledgebase/traffic.h"

#define PEAKS_HOURS (30 * 24) /* the end of the history that is looked at */
/* A rate counts once it has been reached in this many separate periods of PEAKS_PERIOD_HOURS. */
#define PEAKS_REPEATS 3
#define PEAKS_PERIOD_HOURS 4

/* Zero at first. */
struct peaks {
    struct kb_filesystem *seen; /* each as it was when its last pass began */
    size_t seen_count, seen_capacity;
    /* The pass under way: */
    struct kb_filesystem filesystem;
    struct peaks_target *targets; /* NULL between passes */
    int64_t to_ms;                /* what lies before is still to be looked at */
};

/* Looks at about `budget` hours of single OSTs. A pass over a file system, made whenever its
 * history has grown enough, ends by storing each OST's OST_HEALTH_PEAK. */
int peaks_learn(struct peaks *peaks, struct kb *kb, size_t budget, struct error *err);

void peaks_release(struct peaks *peaks);
