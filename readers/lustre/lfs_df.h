/* The lines of lfs df. */
#pragma once

#include "common/records.h"
#include "common/target.h"

/* Columns count from the UUID's, so 0 is one that the table lacks. --output chooses them. */
struct lfs_df_header {
    int total, used, free, available;
    int base; /* 0 for KiB; 1024 or, once a k has shown it, 1000 for sizes such as 84.5T */
};

/* Whether `line` is a header: of space, of inodes or of both. */
bool lfs_df_parse_header(const char *line, struct lfs_df_header *header);

bool lfs_df_has_space(const struct lfs_df_header *header);

struct lfs_df_row {
    struct target_name target;
    uint64_t free_bytes;
    uint64_t total_bytes;
};

/* Reads a line below a header of space, and cuts it up. Returns 1 for an OST's row, 0 for any other
 * line and for an OST that is out of reach, or -1. */
int lfs_df_parse(struct lfs_df_header *header, char *line, struct lfs_df_row *row,
                 struct error *err);

/* Reads a count of KiB, as in that table and in the parameters kbytesfree and kbytestotal. */
bool lfs_df_kibibytes(const char *text, uint64_t *bytes);
