/* What each user's recent jobs read and wrote, by name and size. It is fed one ended job at a time,
 * and policy/match.h forecasts from it. Its file holds user names, and of job names only hashes. */
#pragma once

#include <stdint.h>

#include "common/appkey.h"
#include "common/error.h"
#include "statefiles/io_summary.h"

/* The file holds no more groups than this: the most recent. */
#define IO_HISTORY_MAX_GROUPS 600000
/* A job of a new name is more like its user's programs in general than like the one that runs most.
 * So only this many runs of each program count toward the groups of any name. */
#define IO_HISTORY_FIRST_RUNS 3

struct ended_job {
    const char *user;
    const char *name;
    const char *filesystem; /* that had most of its I/O; NULL or empty if unknown */
    uint32_t nodes;
    double start_s, end_s;
    double read_bytes, write_bytes;
    double metadata_ops; /* NAN if unknown */
};

/* The sets of a user's jobs that are summarised, closest first. Each job belongs to several. */
enum io_group {
    GROUP_NAME_NODES,      /* of one name and node count */
    GROUP_LIKE_NAME_NODES, /* of one like name and node count; all default names are alike */
    GROUP_LIKE_NAME,
    GROUP_SIZE, /* of any name, within a factor of two in size */
    GROUP_USER, /* of any name and size */
    GROUP_COUNT,
};

/* A job's groups. */
struct io_keys {
    uint64_t of[GROUP_COUNT]; /* 0 where it has no such group */
    bool named;               /* its name is no default one */
};

struct io_history;

/* Copies the rules, which may be NULL. NULL when memory runs out. */
struct io_history *io_history_create(const struct appkey_rules *rules);
void io_history_destroy(struct io_history *history);

/* Feed jobs in the order of their ends. One without a user or a length is ignored. -1 when memory
 * runs out. A history that was read from a file starts each group anew. */
int io_history_add(struct io_history *history, const struct ended_job *job);

/* Notes an administrator's `apps forget`. With 0 nodes it holds for every size. */
int io_history_forget(struct io_history *history, const struct appkey *key);
bool io_history_forgets(const struct io_history *history, const struct appkey *key);

/* Fills in the job's application key and its groups. This and the lookups allocate nothing. */
void io_history_keys(const struct io_history *history, const char *user, const char *name,
                     uint32_t nodes, struct appkey *key, struct io_keys *keys);

/* NULL if no job of the group has ended. Valid until the next io_history_add. */
const struct io_summary *io_history_find(const struct io_history *history, uint64_t key);

/* Empty if unknown. */
const char *io_history_filesystem(const struct io_history *history,
                                  const struct io_summary *summary);

/* The end of the newest job; 0 without one. */
double io_history_newest_s(const struct io_history *history);

size_t io_history_user_count(const struct io_history *history);
const char *io_history_user(const struct io_history *history, size_t index);

/* Replaces the state folder's history in one step. The caller holds state_lock(STATE_IO_HISTORY).
 */
int io_history_write(const char *state_dir, const struct io_history *history, struct error *err);

/* NULL on failure, with errno ENOENT when none has been written. */
struct io_history *io_history_read(const char *state_dir, struct error *err);
