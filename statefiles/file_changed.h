/* Notices when a file has been replaced, without reading it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct stamp {
    uint64_t value; /* zero at first, which counts as changed */
};

/* True if the state folder's file `name` appeared, vanished or changed since the last call. */
bool file_changed(struct stamp *stamp, const char *state_dir, const char *name);
