/* A private, checked copy of the load table (Liu 2016, 5.4.1): all that the policy sees of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/settings.h"
#include "common/target.h"

#define LOAD_MAX_OSTS 16384

enum capacity_origin {
    CAPACITY_ASSUMED,
    CAPACITY_CONFIGURED,
    CAPACITY_MEASURED,
    CAPACITY_LEARNED,
    CAPACITY_ORIGINS,
};

/* What does not show in bytes. Zero throughout means that nothing is known, and nothing is wrong.
 * The flags are the figures held against the thresholds of the `load` settings. */
struct load_condition {
    double fullness; /* the share of its space that is used */
    double slowness; /* its time per request over that of its peers: 1 is like them */
    /* These three are its file system's, and so the same for all of that one's OSTs. */
    double metadata_ops_per_s;
    double metadata_load; /* that rate over the one at which a storm begins */
    bool metadata_storm;
    bool nearly_full;
    bool slow;
    bool straggler; /* the knowledge base lists it as slow for good */
};

struct load_ost {
    char name[TARGET_NAME_SIZE];
    char filesystem[FILESYSTEM_NAME_SIZE];
    bool known;   /* false without fresh counters: the rates and shares then mean nothing */
    double age_s; /* of its newest known interval; NAN if there has been none */
    double capacity_bytes_per_s;
    double read_bytes_per_s; /* in the newest interval */
    double write_bytes_per_s;
    double mean_bytes_per_s; /* reads and writes, over the known time of all windows */
    /* The share of that time spent in each band. The bands divide 0 to the capacity evenly, and
     * the last one takes whatever lies above. */
    float band_share[SETTINGS_MAX_BANDS];
    char pool[POOL_NAME_SIZE]; /* empty if it is in none */
    int capacity_origin;       /* enum capacity_origin */
    struct load_condition condition;
};

struct load_view {
    double age_s;  /* since the writer last published */
    bool stale;    /* it has been too long: no OST is known */
    double span_s; /* the history that the windows cover when full */
    int bands;
    struct load_ost *osts; /* sorted by file system, then name */
    size_t count;
    double stale_after_s; /* the age past which the table, or one OST, is not trusted */
};

/* The order of a view's OSTs, like strcmp. */
int load_ost_compare(const struct load_ost *a, const struct load_ost *b);

/* Moves the view `elapsed_s` into the future, in which nothing new has been heard. */
void load_view_age(struct load_view *view, double elapsed_s);
