/* The snapshot and the I/O history, with their users indexed by uid, so that hooks need no name
 * lookup. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "plugin/user_lookup.h"
#include "policy/match.h"
#include "statefiles/control.h"

struct uid_index;

/* Reads the snapshot, and fails as snapshot_read does, unless there is a history and no snapshot
 * yet. Takes over `history`, which may be NULL. The users start with the uids that they have in
 * `previous`, which may be NULL, so that an outage of the directory service loses none. */
struct uid_index *uid_index_load(const char *state_dir, struct io_history *history,
                                 const struct uid_index *previous, struct user_lookup *lookup,
                                 struct error *err);
void uid_index_destroy(struct uid_index *uid_index);

/* Goes on with the lookups that are due, for a few seconds at most: each user's once, and every
 * five minutes those of unknown users. It may run beside uid_index_find. True if a uid has changed:
 * uid_index_commit, which may not, then puts that into effect. */
bool uid_index_look_up(struct uid_index *uid_index, struct user_lookup *lookup);
void uid_index_commit(struct uid_index *uid_index);

/* As snapshot_match_range: the widest heavy application that the job could become, or NULL.
 * `uid_index` and `name` may be NULL. */
const struct pattern *uid_index_find(const struct uid_index *uid_index, uint32_t uid,
                                     const char *name, struct node_range nodes);

/* As match_demand, under each name of the uid in place of job.user. A user whom neither file
 * names is given as the uid's number. Without an index, nothing is known of any job. */
bool uid_index_match(const struct uid_index *uid_index, const struct control *control, uint32_t uid,
                     struct match_job job, struct pattern *demand);

/* The node counts that belong to one of its patterns: more than the key's where bands are on. */
struct node_range uid_index_band(const struct uid_index *uid_index, const struct pattern *pattern);

/* One of the snapshot's users that this host does not know; NULL if it knows all. */
const char *uid_index_unknown_user(const struct uid_index *uid_index);

double uid_index_mined_s(const struct uid_index *uid_index);
