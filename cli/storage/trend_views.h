/* The listings of `iogate trends`. */
#pragma once

#include "analysis/storage/trend.h"
#include "cli/output/listing.h"
#include "knowledgebase/events.h"

struct trend_study {
    struct observations set;
    struct trend *trends; /* one for each group */
    size_t count;
    struct event *events;
    size_t event_count;
};

struct trend_view {
    const char *name;
    const char *columns[10];
    bool needs_attributes;
    /* One of these is set. */
    void (*list_group)(struct listing *listing, const struct trend_study *study,
                       const struct trend *trend);
    void (*list_all)(struct listing *listing, const struct trend_study *study);
};

/* NULL if there is none of that name. */
const struct trend_view *trend_view_find(const char *name);
