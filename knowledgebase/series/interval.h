/* The traffic between two samples of a target, and which intervals are wanted. */
#pragma once

#include "common/records.h"

struct traffic_interval {
    const char *target;
    int64_t start_ms;
    int64_t end_ms;
    uint64_t read_bytes;
    uint64_t write_bytes;
};

/* How many samples kb_last_interval can make use of. */
#define KB_RULE_SAMPLES 6

/* Judges the interval between the last two of one target's samples, which are in order of time, as
 * a stored one is judged. False for a reset or a gap. Sets all of `interval` but its target. */
bool kb_last_interval(const struct counter_sample *samples, size_t count, double max_gap_s,
                      struct traffic_interval *interval);

struct kb_traffic_filter {
    const char *filesystem; /* these two: NULL for any */
    const char *target;
    int64_t from_ms; /* intervals that overlap [from_ms, to_ms); 0 leaves that end open */
    int64_t to_ms;
};
