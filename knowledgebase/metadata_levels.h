/* What the MDTs' stored counters say of a file system: its usual rate of operations, the rate at
 * which their service time rises, and from these its capacity. */
#pragma once

#include "common/settings.h"
#include "knowledgebase/kb.h"

#define METADATA_USUAL_MINUTES (7 * 24 * 60)
#define METADATA_LEARNING_MINUTES (30 * 24 * 60)

/* All of a file system's MDTs in one minute. */
struct metadata_minute {
    double ops_per_s;    /* NAN if there are no counters */
    double busy_threads; /* seconds of service for each second; 0 if the source does not say */
};

/* `minutes` lasts for the call, and has the `count` that kb_metadata_minutes was given. */
typedef int kb_minutes_fn(void *arg, const char *filesystem, const struct metadata_minute *minutes,
                          size_t count, struct error *err);

/* Visits each file system that has counters in the `count` minutes from `first_minute`, which
 * counts from the epoch. `filesystem` is NULL for any. */
int kb_metadata_minutes(struct kb *kb, const char *filesystem, int64_t first_minute, size_t count,
                        kb_minutes_fn *visit, void *arg, struct error *err);

/* Each is NAN where the history does not show it. */
struct metadata_levels {
    double usual_ops_per_s;   /* the median of the last METADATA_USUAL_MINUTES */
    double learned_ops_per_s; /* above it, operations mostly queue */
    size_t known_minutes;
};

struct metadata_levels metadata_levels_of(const struct metadata_minute *minutes, size_t count);

struct metadata_capacity {
    double ops_per_s; /* 0 if nothing gives one */
    enum capacity_origin origin;
    double storm_ops_per_s; /* the same, unless both are configured */
};

/* As configured, else as learned, else load.storm_factor times the usual rate. */
struct metadata_capacity metadata_capacity_of(const struct settings *settings,
                                              const char *filesystem,
                                              const struct metadata_levels *levels);
