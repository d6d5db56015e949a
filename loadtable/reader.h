/* Reads the shared-memory load table. Never waits for the writer, and cannot be hurt by it. */
#pragma once

#include "common/error.h"
#include "loadtable/view.h"

/* A copy of the last complete table, aged to `steady_s` (clock_steady_s). NULL if it is absent
 * (errno ENOENT), damaged, of another version, or could have been written by someone other than
 * root or the state folder's owner. */
struct load_view *loadtable_read(const char *state_dir, double steady_s, struct error *err);

void load_view_destroy(struct load_view *view);
