/* The tracker's insides, for tracker.c and conditions.c. Times are by the steady clock. */
#pragma once

#include <pthread.h>

#include "common/diag.h"
#include "daemon/load/last_samples.h"
#include "daemon/load/meter.h"
#include "daemon/load/tracker.h"
#include "knowledgebase/ost_inventory.h"

#define TRACKER_SERVICE_MEMORY_S 120

struct tracked_ost {
    struct target_name target;
    struct placement placement;
    struct histogram *histogram;
    double heard_s;
    struct last_samples trail;
    double last_offset_s; /* of the wall clock from the steady one, at the last sample */
    double skew_s;        /* of the newest sample, until it is reported */
    double recalled_to_s; /* history and samples must not both cover the same time */
    double sampled_from_s;
    struct meter traffic; /* bytes read and written */
    struct meter service; /* requests and their microseconds */
    double fullness;
    double fullness_s; /* when that was read */
};

struct tracked_mdt {
    char name[TARGET_NAME_SIZE];
    struct meter operations;
};

struct tracked_metadata {
    char filesystem[FILESYSTEM_NAME_SIZE];
    double usual_ops_per_s; /* NAN until the history tells */
    struct tracked_mdt *mdts;
    size_t count, capacity;
};

struct tracker {
    pthread_mutex_t mutex;
    struct settings settings;
    struct tracked_ost *osts; /* in a view's order */
    size_t count, capacity;
    struct tracked_metadata *metadata;
    size_t metadata_count, metadata_capacity;
    struct ost_inventory inventory;
    bool changed;
    struct log_limit no_room;
};

/* All of these are called with the mutex. */

/* NULL for a bad name, or if there is no room. */
struct tracked_ost *tracker_find_or_add(struct tracker *tracker, const char *name, double steady_s);

/* Follows a change of the atlas. */
void tracker_place_all(struct tracker *tracker);

/* Fills in the conditions of a view that has the tracker's OSTs. */
void tracker_judge(const struct tracker *tracker, struct load_view *view, double steady_s);

/* tracker_sample for the other kinds than bytes. */
void tracker_service(struct tracker *tracker, const struct counter_sample *sample,
                     struct clock_pair now);
void tracker_metadata(struct tracker *tracker, const struct counter_sample *sample,
                      struct clock_pair now);
void tracker_space(struct tracker *tracker, const struct counter_sample *sample,
                   struct clock_pair now);
