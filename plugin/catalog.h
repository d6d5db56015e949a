/* The snapshot, indexed by uid and job name, so that hooks need no name lookup. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "exchange/pattern.h"

struct catalog;

/* The node counts that a job may end up with, both ends included. */
struct node_range {
    uint32_t least;
    uint32_t most;
};

/* Reads the snapshot and resolves its users, so it may block. Fails as snapshot_read does. */
struct catalog *catalog_load(const char *state_dir, struct error *err);
void catalog_destroy(struct catalog *catalog);

/* The widest heavy application of this user and name within `nodes`, or NULL. Constant time.
 * `catalog` and `name` may be NULL. */
const struct pattern *catalog_find(const struct catalog *catalog, uint32_t uid, const char *name,
                                   struct node_range nodes);

/* One of the snapshot's users that this host does not know; NULL if it knows all. */
const char *catalog_unknown_user(const struct catalog *catalog);

double catalog_mined_s(const struct catalog *catalog);
