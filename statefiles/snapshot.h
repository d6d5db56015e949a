/* The snapshot: the validated patterns and the rules that made their keys, written by `mine` and
 * read by the plugins. */
#pragma once

#include <stddef.h>

#include "common/error.h"
#include "statefiles/pattern.h"

struct snapshot;

/* Copies the patterns, one for each key. NULL when memory runs out. */
struct snapshot *snapshot_create(const struct pattern *patterns, size_t count, double mined_s);
void snapshot_destroy(struct snapshot *snapshot);

/* A new snapshot has no rules until it is given a copy of these. */
void snapshot_set_rules(struct snapshot *snapshot, const struct appkey_rules *rules);
const struct appkey_rules *snapshot_rules(const struct snapshot *snapshot);

/* Replaces the state folder's snapshot in one step. */
int snapshot_write(const char *state_dir, const struct snapshot *snapshot, struct error *err);

/* NULL on failure, with errno ENOENT when nothing has been mined yet. */
struct snapshot *snapshot_read(const char *state_dir, struct error *err);

/* The same from a file of any name, such as one from another host. */
struct snapshot *snapshot_read_file(const char *path, struct error *err);

/* The pattern of a job, by the name that Slurm has for it and the snapshot's own rules. NULL if it
 * is not heavy. Allocates nothing, and takes no longer in a larger snapshot. */
const struct pattern *snapshot_match(const struct snapshot *snapshot, const char *user,
                                     const char *name, uint32_t nodes);

/* The same for a job whose size is still open: the widest application that it could become. */
const struct pattern *snapshot_match_range(const struct snapshot *snapshot, const char *user,
                                           const char *name, struct node_range nodes);

/* By a finished key, to which no rule is applied. */
const struct pattern *snapshot_find(const struct snapshot *snapshot, const struct appkey *key);

/* Tells a pin from a declaration in a decision of release 0.1, by the state folder's snapshot. */
void snapshot_recover_basis(const char *state_dir, struct pattern *pattern);

const struct pattern *snapshot_patterns(const struct snapshot *snapshot, size_t *count);
double snapshot_mined_s(const struct snapshot *snapshot);
