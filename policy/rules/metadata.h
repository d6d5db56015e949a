/* Metadata operations are a budget beside bandwidth, for each file system. */
#pragma once

#include "policy/pool_load.h"

/* True if the metadata servers' load is over `limit`, with the figures in the decision. */
bool metadata_is_busy(const struct pool_load *pool, const struct fs_load *fs, double limit,
                      struct decision *decision);
