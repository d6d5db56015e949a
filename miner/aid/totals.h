/* One file system's traffic, summed over its OSTs. Each stretch is summed once and kept in a
 * temporary file, so that the many runs which share it cost neither time nor memory. */
#pragma once

#include "knowledgebase/traffic.h"

enum aid_direction {
    DIRECTION_WRITE,
    DIRECTION_READ,
    DIRECTION_COUNT,
};

/* Rates on an even time axis. NAN is unknown. */
struct total_series {
    double start_s;
    double step_s;
    size_t length;
    double *bytes_per_s; /* release with free() */
};

struct fs_totals;

/* `filesystem` must outlive the result. */
struct fs_totals *totals_create(struct kb *kb, const struct kb_filesystem *filesystem,
                                struct error *err);
void totals_destroy(struct fs_totals *totals);

/* The sampling step, or one second if that is finer. */
double totals_step_s(const struct fs_totals *totals);

/* The cells that touch [from_s, to_s), which may reach beyond the history. */
int totals_read(struct fs_totals *totals, enum aid_direction direction, double from_s, double to_s,
                struct total_series *series, struct error *err);

/* The same cells for each OST. */
struct traffic_grid *totals_by_target(struct fs_totals *totals, double from_s, double to_s,
                                      struct error *err);

/* One target's cells. */
const float *totals_grid_row(const struct traffic_grid *grid, enum aid_direction direction,
                             size_t target);
