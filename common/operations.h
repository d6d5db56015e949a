/* The operations that Lustre counts in md_stats and job_stats. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Stored: do not renumber. */
enum operation {
    OPERATION_READ, /* these two are requests for data, on an OST or an MDT */
    OPERATION_WRITE,
    OPERATION_OPEN,
    OPERATION_CLOSE,
    OPERATION_MKNOD,
    OPERATION_LINK,
    OPERATION_UNLINK,
    OPERATION_MKDIR,
    OPERATION_RMDIR,
    OPERATION_RENAME,
    OPERATION_GETATTR,
    OPERATION_SETATTR,
    OPERATION_GETXATTR,
    OPERATION_SETXATTR,
    OPERATION_STATFS,
    OPERATION_SYNC,
    OPERATION_PUNCH,
    OPERATION_READPAGE,
    OPERATION_OTHER,
    OPERATION_COUNT,
};

extern const char *const operation_names[OPERATION_COUNT];

/* The operation that the counter `name` counts. -1 for a counter that another one includes, as
 * rename does samedir_rename, and for one that counts no operation, such as evictions. "read" and
 * "write" time the requests that read_bytes and write_bytes count, so they give -1. */
int operation_parse(const char *name);

/* Whether that counter is part of an MDT's metadata operations. */
bool operation_is_metadata(const char *name);

/* The sum of all but reads and writes. */
uint64_t operations_metadata(const uint64_t counts[OPERATION_COUNT]);

/* The name of the largest count, or of the first of several; NULL if all are 0. */
const char *operations_commonest(const uint64_t counts[OPERATION_COUNT]);
