/* The snapshot, with its users indexed by uid, so that hooks need no name lookup. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "statefiles/pattern.h"

struct catalog;

/* Reads the snapshot and resolves its users, so it may block. Fails as snapshot_read does. */
struct catalog *catalog_load(const char *state_dir, struct error *err);
void catalog_destroy(struct catalog *catalog);

/* As snapshot_match_range: the widest heavy application that the job could become, or NULL.
 * `catalog` and `name` may be NULL. */
const struct pattern *catalog_find(const struct catalog *catalog, uint32_t uid, const char *name,
                                   struct node_range nodes);

/* The node counts that belong to one of its patterns: more than the key's where bands are on. */
struct node_range catalog_band(const struct catalog *catalog, const struct pattern *pattern);

/* One of the snapshot's users that this host does not know; NULL if it knows all. */
const char *catalog_unknown_user(const struct catalog *catalog);

double catalog_mined_s(const struct catalog *catalog);
