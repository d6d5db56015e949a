/* Completes a user's declaration into a pattern. Nothing here knows of Slurm. */
#pragma once

#include "loadtable/view.h"
#include "statefiles/pattern.h"
#include "statefiles/tag.h"

/* What limits a declaration: the file systems in the load table, largest first. */
struct declared_limits {
    struct declared_filesystem {
        char name[FILESYSTEM_NAME_SIZE];
        int osts;
        double capacity_bytes_per_s; /* of them all */
    } filesystems[SETTINGS_MAX_FILESYSTEMS];
    size_t count;
};

/* `view` may be NULL. */
void declared_limits_set(struct declared_limits *limits, const struct load_view *view);

/* Fills in all but the key. The demand is cut to what the file system could deliver, so an absurd
 * figure delays other jobs no more than a true one can. */
void declared_pattern(struct pattern *pattern, const struct declaration *declaration,
                      uint32_t nodes, const struct declared_limits *limits);
