/* Measurements over time, in groups: from any table, from probes, or from mined runs. */
#pragma once

#include "analysis/gate/slowdown.h"

#define OBSERVATION_MAX_ATTRIBUTES 32

struct observation {
    char *group;
    char *kind; /* within the group: those of one kind share a peak */
    double time_s;
    double value;
    double bytes;
    double *attributes; /* NAN where one was not measured */
    size_t order;
    bool unscaled; /* its value is no fraction of a peak, even after observations_to_fractions */
};

/* Start with all zero, and release after a failure too. */
struct observations {
    struct observation *items; /* by group, then time */
    size_t count, capacity;
    char *attribute_names[OBSERVATION_MAX_ATTRIBUTES];
    size_t attribute_count;
    size_t skipped; /* rows without a value */
};

/* Column names; `group`, `kind` and `attributes` are lists with commas. Only `value` is needed. */
struct observation_columns {
    const char *time, *value, *bytes, *group, *kind, *attributes;
    const char *timezone; /* of times that name none; NULL for this host's */
    bool durations;       /* so a value must be above 0 */
};

/* Reads delimited text with a header; "-", gzip and zstd too. */
int observations_read(struct observations *set, const char *path,
                      const struct observation_columns *columns, struct error *err);

/* The seconds of each probed burst, by target and way of access. */
int observations_of_bursts(struct observations *set, struct kb *kb, struct error *err);

/* Each target's level in each fourteenth of the short window, so in each day by default. Burst by
 * burst, the averages would cross again and again while a window's edge passes through a probe. */
int observations_of_probes(struct observations *set, struct kb *kb, double short_s,
                           struct error *err);

/* The inverse of each run's slowdown, by file system. */
int observations_of_runs(struct observations *set, const struct slowdowns *runs, struct error *err);

/* Copies `item`, and all that it points to. observations_sort must follow. */
int observations_add(struct observations *set, const struct observation *item, struct error *err);
void observations_sort(struct observations *set);

/* Divides each value by the greatest of its group and kind (Lockwood and others 2018, IV-A).
 * That means nothing in a group with a negative value, which is left as it is. */
void observations_to_fractions(struct observations *set);

/* How many from `first` on are of its group. */
size_t observations_in_group(const struct observations *set, size_t first);

void observations_release(struct observations *set);
