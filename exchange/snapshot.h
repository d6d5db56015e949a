/* The snapshot: the validated patterns, written by `mine` and read by the plugins. */
#pragma once

#include <stddef.h>

#include "common/error.h"
#include "exchange/pattern.h"

struct snapshot;

/* Copies the patterns, one for each key. NULL when memory runs out. */
struct snapshot *snapshot_create(const struct pattern *patterns, size_t count, double mined_s);
void snapshot_destroy(struct snapshot *snapshot);

/* Replaces the state folder's snapshot in one step. */
int snapshot_write(const char *state_dir, const struct snapshot *snapshot, struct error *err);

/* NULL on failure, with errno ENOENT when nothing has been mined yet. */
struct snapshot *snapshot_read(const char *state_dir, struct error *err);

/* In constant time. NULL for an application that is not heavy. */
const struct pattern *snapshot_find(const struct snapshot *snapshot, const struct appkey *key);

const struct pattern *snapshot_patterns(const struct snapshot *snapshot, size_t *count);
double snapshot_mined_s(const struct snapshot *snapshot);
