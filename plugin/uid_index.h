/* The snapshot, with its users indexed by uid, so that hooks need no name lookup. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "statefiles/pattern.h"

struct uid_index;

/* Reads the snapshot and resolves its users, so it may block. Fails as snapshot_read does. */
struct uid_index *uid_index_load(const char *state_dir, struct error *err);
void uid_index_destroy(struct uid_index *uid_index);

/* As snapshot_match_range: the widest heavy application that the job could become, or NULL.
 * `uid_index` and `name` may be NULL. */
const struct pattern *uid_index_find(const struct uid_index *uid_index, uint32_t uid,
                                     const char *name, struct node_range nodes);

/* The node counts that belong to one of its patterns: more than the key's where bands are on. */
struct node_range uid_index_band(const struct uid_index *uid_index, const struct pattern *pattern);

/* One of the snapshot's users that this host does not know; NULL if it knows all. */
const char *uid_index_unknown_user(const struct uid_index *uid_index);

double uid_index_mined_s(const struct uid_index *uid_index);
