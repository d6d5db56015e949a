/* The value of one Lustre parameter, while its lines are read. */
#pragma once

#include "readers/lustre/job_entry.h"
#include "readers/lustre/lfs_df.h"
#include "readers/lustre/sample_time.h"
#include "readers/lustre/stats.h"

enum block_kind {
    BLOCK_NONE, /* its lines are passed over */
    BLOCK_STATS,
    BLOCK_MD_STATS,
    BLOCK_JOB_STATS,
    BLOCK_FREE,
    BLOCK_TOTAL,
    BLOCK_POOL,
    BLOCK_DF,
};

/* To open one, zero it and set what its kind needs of the first group. */
struct block {
    enum block_kind kind;
    struct sample_time *timing;
    size_t line;
    int64_t date_ms;
    struct lustre_target *target;
    struct lfs_df_header header;
    char filesystem[FILESYSTEM_NAME_SIZE];
    char pool[POOL_NAME_SIZE];

    struct stats stats;
    bool bytes_delivered;
    struct job_dump dump;
    struct job_entry entry;
    bool in_entry;
    bool dropped_entry;
    const char **members;
    size_t member_count;
    size_t member_capacity;
};

/* Takes in `text`, which it may cut up. After a failure it can take the next line. */
int block_add_line(struct block *block, char *text, struct error *err);

/* Whether a pause in the input may be taken for its end. Nothing else marks the end of a dump. */
bool block_ends_at_pause(const struct block *block);

/* Both leave a block of BLOCK_NONE. Closing first delivers what it holds. */
int block_close(struct block *block, struct error *err);
void block_discard(struct block *block);
