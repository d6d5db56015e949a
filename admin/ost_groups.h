/* The load table's OSTs for people: in groups by file system and pool, and their troubles in words.
 */
#pragma once

#include "loadtable/view.h"

struct ost_group {
    const struct load_ost *osts; /* all of one file system and pool */
    size_t count;
    size_t known;
    double mean_bytes_per_s; /* these three are sums over the known OSTs */
    double newest_bytes_per_s;
    double capacity_bytes_per_s;
    size_t nearly_full;
    size_t slow; /* now, or for good */
    double fullest;
};

/* Sorts the OSTs by file system, pool and name. */
void osts_sort_by_pool(struct load_view *view);

/* Moves `group`, which starts zeroed, to the next of a view sorted by pool. False after the last.
 */
bool osts_next_group(const struct load_view *view, struct ost_group *group);

struct osts_text {
    char text[128];
};

/* Comma-separated: nearly_full, slow, straggler, metadata_storm. Empty if all is well. */
struct osts_text osts_troubles(const struct load_condition *condition);

/* assumed, configured, measured or learned. */
const char *capacity_origin_name(int origin);
