/* The table of blocks. For this folder only.
 *
 * A block holds samples of one target within one hour. It belongs to a batch, and is hidden while
 * that batch is staged. An hour may have several blocks of a target until it is compacted. */
#pragma once

#include "common/target.h"
#include "knowledgebase/db/db.h"

#define BLOCK_IS_PUBLISHED "batch NOT IN (SELECT id FROM staged_batch)"

struct stored_target {
    int64_t id;
    struct target_name name;
    int64_t first_ms;
    int64_t last_ms;
};

/* Those with published samples, sorted by name. NULL selects any. Free *targets. */
int store_targets(struct kb *kb, const char *filesystem, const char *name,
                  struct stored_target **targets, size_t *count, struct error *err);

struct store_place {
    int64_t hour;
    int64_t target;
    int64_t own_batch; /* seen although it is staged; 0 for none */
    int64_t first_ms;  /* only blocks that overlap these, inclusive */
    int64_t last_ms;
    bool only_own; /* leaves out those that are published */
};

/* All that is published of a target in an hour. */
struct store_place store_hour(int64_t hour, int64_t target);

/* Appends the samples of the blocks there, merged in order of time. */
int store_load(struct kb *kb, struct store_place place, struct samples *samples, struct error *err);

/* Adds one block. */
int store_insert(struct kb *kb, int64_t target, int64_t batch, const struct sample *items,
                 size_t count, struct error *err);

/* Puts one block, or none if there are no samples, in place of what is published there. */
int store_rewrite(struct kb *kb, int64_t hour, int64_t target, const struct samples *samples,
                  struct error *err);

/* Puts the file and the block's id in front of the codec's message. Worth -1. */
#define store_damaged(kb, id, err) \
    error_prefix(err, "%s: cannot read traffic block %lld", (kb)->path.text, (long long)(id))

/* Merges each target's blocks in a loose hour. One that is not yet `over` is merged only where
 * blocks are many. Call it inside db_begin; it yields. */
int store_compact(struct kb *kb, int64_t hour, bool over, struct error *err);
