/* The gate's copy of the load table, by file system. A zeroed one has no load. */
#pragma once

#include "common/array.h"
#include "loadtable/view.h"
#include "policy/resource.h"
#include "statefiles/decision.h"

/* Of one resource, by the servers' counters. The capacity is 0 if nothing is known. */
struct fs_usage {
    double capacity;
    double mean;   /* over the table's span */
    double recent; /* over the view's recent_s */
};

/* One file system's part of the load table. */
struct fs_load {
    const char *name;
    const struct load_ost *osts;
    size_t count;
    size_t unknown;
    int bands;
    double span_s;
    double recent_s; /* 0 if the table has no recent rates */
    struct fs_usage usage[RESOURCES];
    void *cache; /* what the rule has worked out; dropped when the table or the settings change */
    void (*free_cache)(void *cache);
};

struct fs_loads {
    struct load_view view; /* its arrays are our own */
    size_t ost_capacity, filesystem_capacity, job_capacity;
    struct fs_load *list;
    size_t count, capacity;
    char problem[MEMBER_SIZE(struct decision, note)]; /* why there is no load at all */
};

void fs_loads_set(struct fs_loads *loads, const struct load_view *view, const char *problem);

/* The one of that name, or with "" the largest. NULL if there is none, or no load at all. */
struct fs_load *fs_loads_named(const struct fs_loads *loads, const char *name);

/* The file system of decision->pattern. NULL, with the reason in decision->note, if too little is
 * known of it to judge by. Fills in the counts of OSTs either way. */
struct fs_load *fs_loads_find(struct fs_loads *loads, struct decision *decision);

/* Drops what the rule has worked out. */
void fs_loads_drop_caches(struct fs_loads *loads);

void fs_loads_clear(struct fs_loads *loads);
