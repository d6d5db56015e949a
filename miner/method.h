/* What a mining method is given and what it reports. miner.c turns findings into statuses. */
#pragma once

#include <stdbool.h>

#include "knowledgebase/apps.h"
#include "knowledgebase/traffic.h"
#include "miner/runs.h"

struct miner_input {
    struct kb *kb;
    const struct settings *settings;
    const struct run_log *log;
    const struct kb_filesystem *filesystems; /* those with traffic while jobs ran */
    size_t filesystem_count;
};

struct finding {
    int examined_runs;      /* those that the traffic covers */
    int supporting_runs;    /* those that show the pattern as their own */
    bool has_pattern;       /* it passed the method's tests, miner_has_support among them */
    struct pattern pattern; /* its file system, period, volume, rate and footprint */
    char evidence[384];
};

struct miner_method {
    const char *name;
    /* Fills in one zeroed finding for each application of the log. */
    int (*examine)(const struct miner_input *input, struct finding *findings, struct error *err);
};

extern const struct miner_method miner_method_aid;

/* The support rule (Liu 2016, 5.3.1). */
static inline bool miner_has_support(const struct miner_settings *settings, int supporting_runs,
                                     int examined_runs)
{
    return supporting_runs > 0 && (double)supporting_runs / examined_runs >= settings->min_support;
}
