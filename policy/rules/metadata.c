/* The metadata budget. As with bandwidth, a job is charged the moment it starts, and what the
 * counters show beyond the charges is added. */
#include "policy/rules/metadata.h"

#include <math.h>

bool metadata_is_busy(const struct pool_load *pool, const struct fs_load *fs, double limit,
                      struct decision *decision)
{
    const struct fs_usage *usage = &fs->usage[RESOURCE_METADATA];
    double measured = usage->capacity > 0 ? usage->recent / usage->capacity : 0;
    double load = pool->metadata_charged + fmax(0, measured - pool->metadata_seen);

    decision->metadata_load = load;
    if (!(load > limit))
        return false;
    decision->load = load;
    decision->measured_load = measured;
    decision->limit = limit;
    return true;
}
