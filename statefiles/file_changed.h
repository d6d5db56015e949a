/* Notices when a file has been replaced, without reading it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct file_version {
    uint64_t hash; /* zero at first, which counts as changed */
};

/* True if the state folder's file `name` appeared, vanished or changed since the last call. */
bool file_changed(struct file_version *seen, const char *state_dir, const char *name);
