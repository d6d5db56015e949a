/* The lines of lfs df. */
#pragma once

#include "common/records.h"
#include "common/target.h"

enum lfs_df_header {
    LFS_DF_NONE,
    LFS_DF_KIBIBYTES,
    LFS_DF_HUMAN, /* -h: 84.5T */
    LFS_DF_INODES,
};

enum lfs_df_header lfs_df_header(const char *line);

struct lfs_df_row {
    struct target_name target;
    uint64_t free_bytes;
    uint64_t total_bytes;
};

/* Reads a line below a header of space, and cuts it up. Returns 1 for an OST's row, 0 for any other
 * line and for an OST that is out of reach, or -1. */
int lfs_df_parse(enum lfs_df_header header, char *line, struct lfs_df_row *row, struct error *err);

/* Reads a count of KiB, as in that table and in the parameters kbytesfree and kbytestotal. */
bool lfs_df_kibibytes(const char *text, uint64_t *bytes);
