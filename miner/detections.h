/* What the methods have found of each application of the run log. */
#pragma once

#include "common/error.h"
#include "statefiles/pattern.h"

struct detection {
    int examined_runs;   /* those that the traffic covers */
    int supporting_runs; /* those that show the pattern as their own */
    bool has_pattern;    /* it passed the method's tests, miner_has_support among them */
    bool from_jobstats;
    struct pattern pattern; /* all but its key, runs and runtime_s */
    char evidence[2048];    /* lines, parted by newlines; the first stands by itself */
};

/* Holds each in as few bytes as it needs. All are zero at first. */
struct detections;

struct detections *detections_create(size_t count);
void detections_destroy(struct detections *detections);

void detections_get(const struct detections *detections, size_t app, struct detection *detection);
int detections_put(struct detections *detections, size_t app, const struct detection *detection,
                   struct error *err);
