/* The gate's copy of the load table, by file system. A zeroed one has no load. */
#pragma once

#include "common/array.h"
#include "loadtable/view.h"
#include "statefiles/decision.h"

/* One file system's part of the load table. */
struct fs_load {
    const char *name;
    const struct load_ost *osts;
    size_t count;
    size_t unknown;
    int bands;
    double span_s;
    void *cache; /* what the rule has worked out; dropped when the table or the settings change */
    void (*free_cache)(void *cache);
};

struct fs_loads {
    struct load_ost *osts;
    size_t ost_capacity;
    struct fs_load *list;
    size_t count, capacity;
    char problem[MEMBER_SIZE(struct decision, note)]; /* why there is no load at all */
};

void fs_loads_set(struct fs_loads *loads, const struct load_view *view, const char *problem);

/* The file system of decision->pattern. NULL, with the reason in decision->note, if too little is
 * known of it to judge by. Fills in the counts of OSTs either way. */
struct fs_load *fs_loads_find(struct fs_loads *loads, struct decision *decision);

/* Drops what the rule has worked out. */
void fs_loads_drop_caches(struct fs_loads *loads);

void fs_loads_clear(struct fs_loads *loads);
