/* Walks one target's samples and gives the known intervals. For this folder only. */
#pragma once

#include "knowledgebase/series/interval.h"
#include "knowledgebase/series/store.h"

struct series {
    struct kb *kb;
    const struct stored_target *target;
    int64_t max_gap_ms;
    int64_t to_ms;
    int64_t next_hour; /* the first that is not loaded */
    int64_t last_hour; /* the last that can matter */
    struct samples samples;
    size_t at; /* the sample that starts the next interval */
};

/* For the intervals that overlap [from_ms, to_ms). `series` is zeroed, or was used before and
 * lends its memory. Use it inside a view, and close it even after a failure. */
int series_open(struct series *series, struct kb *kb, const struct stored_target *target,
                int64_t from_ms, int64_t to_ms, struct error *err);

/* 1 with the next known interval, 0 at the end, or -1. */
int series_next(struct series *series, struct traffic_interval *interval, struct error *err);

/* A quicker way on: passes the next intervals as far as they are loaded, `step_ms` long and plainly
 * known. Returns how many, which may be 0; they lie between the samples from *first on. */
size_t series_skip_even(struct series *series, int64_t step_ms, const struct sample **first);

void series_close(struct series *series);

/* How far from a range a sample can be and still bear on it. */
int64_t series_reach_ms(const struct kb *kb);
