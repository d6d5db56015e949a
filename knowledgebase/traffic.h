/* The stored traffic, as intervals between counter samples. Resets and gaps give no interval. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/target.h"
#include "knowledgebase/kb.h"
#include "knowledgebase/series/interval.h"

struct kb_filesystem {
    char name[FILESYSTEM_NAME_SIZE];
    size_t target_count;
    int64_t first_ms; /* its first and last sample, but for any that stand alone in the future */
    int64_t last_ms;
    int64_t step_ms; /* the usual time between samples; 0 if no interval is known */
};

/* Sorted by name. Free *filesystems. */
int kb_filesystems(struct kb *kb, struct kb_filesystem **filesystems, size_t *count,
                   struct error *err);

/* One file system's targets, sorted by name: the order of a grid's rows. Free *targets. */
int kb_targets(struct kb *kb, const char *filesystem, struct target_name **targets, size_t *count,
               struct error *err);

typedef int kb_interval_fn(void *arg, const struct traffic_interval *interval, struct error *err);

/* Visits each known interval, byte-exact, by start and then target, in bounded memory. */
int kb_traffic_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_interval_fn *visit,
                    void *arg, struct error *err);

/* Rates on an even time axis. Target t's cell i, which starts at start_ms + i * step_ms, is at
 * [t * length + i]. Bytes are spread evenly over their interval; NAN is unknown. */
struct traffic_grid {
    int64_t start_ms;
    int64_t step_ms;
    size_t length;
    size_t target_count;
    float *read_bytes_per_s;
    float *write_bytes_per_s;
};

/* Reads only the blocks that the range touches. A cell that is known for at least half of its
 * time has the mean rate of that part. */
struct traffic_grid *kb_traffic_grid(struct kb *kb, const char *filesystem, int64_t start_ms,
                                     int64_t step_ms, size_t length, struct error *err);
void traffic_grid_destroy(struct traffic_grid *grid);

/* Is given a grid of one target, whose cells it may change. */
typedef int kb_row_fn(void *arg, const char *target, struct traffic_grid *row, struct error *err);

/* Visits the rows of the grid that has the time axis of `axis`, holding only one in memory. */
int kb_traffic_rows(struct kb *kb, const char *filesystem, const struct traffic_grid *axis,
                    kb_row_fn *visit, void *arg, struct error *err);

/* Sets the time axis of `axis` to cover [from_ms, to_ms) in step with the samples there, in whole
 * seconds. Its length is 0 if no interval is known. */
int kb_traffic_axis(struct kb *kb, const char *filesystem, int64_t from_ms, int64_t to_ms,
                    struct traffic_grid *axis, struct error *err);

/* Upper bounds on a target's reading and writing together. */
struct traffic_limit {
    double bytes;
    double peak_bytes_per_s; /* no interval or grid cell exceeds it; may be INFINITY */
};

/* Bounds over the whole hours around [from_ms, to_ms), from the blocks' summaries alone: a cheap
 * way to rule out idle targets. One for each of kb_targets, in its order. Free *bounds. */
int kb_traffic_limits(struct kb *kb, const char *filesystem, int64_t from_ms, int64_t to_ms,
                      struct traffic_limit **limits, size_t *count, struct error *err);
