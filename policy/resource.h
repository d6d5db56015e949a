/* What a file system has a budget for. */
#pragma once

#include "statefiles/pattern.h"

enum resource {
    RESOURCE_BANDWIDTH, /* bytes a second */
    RESOURCE_METADATA,  /* operations a second */
    RESOURCES,
};

/* The pattern's mean use of it. */
static inline double resource_rate(const struct pattern *pattern, int resource)
{
    if (resource == RESOURCE_BANDWIDTH)
        return pattern_mean_bytes_per_s(pattern);
    return pattern->metadata_ops_per_s > 0 && pattern->metadata_ops_per_s < 1e20
               ? pattern->metadata_ops_per_s
               : 0;
}
