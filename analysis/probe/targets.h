/* Where a probe goes: folders, or single OSTs below them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/error.h"
#include "common/target.h"

struct probe_target {
    const char *folder; /* borrowed */
    char target[TARGET_NAME_SIZE];
    int ost; /* to put the files on with lfs; -1 for wherever the folder puts them */
};

/* Zeroed, it is empty. Release `items` with free(). */
struct probe_targets {
    struct probe_target *items;
    size_t count, capacity;
};

/* `operand` is TARGET=FOLDER, or a folder. A folder on Lustre, or any with `use_lfs`, stands for
 * each of its active OSTs; another is a target named after it. */
int probe_targets_add(struct probe_targets *targets, const char *operand, bool use_lfs,
                      struct error *err);

/* Returns the descriptor of a new file whose name is gone already, so that nothing is left behind
 * however the probe ends. Fails unless `bytes` is at most a tenth of the free space. */
int probe_target_open_file(const struct probe_target *where, double bytes, struct error *err);
