/* One rule for what counts as an operation, so that all sources of the same counters agree. */
#include "common/operations.h"

#include <string.h>

const char *const operation_names[OPERATION_COUNT] = {
    "read",   "write", "open",   "close",    "mknod",   "link",     "unlink",
    "mkdir",  "rmdir", "rename", "getattr",  "setattr", "getxattr", "setxattr",
    "statfs", "sync",  "punch",  "readpage", "other",
};

int operation_parse(const char *name)
{
    if (strcmp(name, "read_bytes") == 0)
        return OPERATION_READ;
    if (strcmp(name, "write_bytes") == 0)
        return OPERATION_WRITE;
    for (int i = 0; i < OPERATION_OTHER; i++)
        if (*name == *operation_names[i] && strcmp(name, operation_names[i]) == 0)
            return i > OPERATION_WRITE ? i : -1;
    return strstr(name, "rename") || strcmp(name, "evictions") == 0 ? -1 : OPERATION_OTHER;
}

bool operation_is_metadata(const char *name)
{
    return operation_parse(name) > OPERATION_WRITE;
}

uint64_t operations_metadata(const uint64_t counts[OPERATION_COUNT])
{
    uint64_t sum = 0;

    for (int i = OPERATION_WRITE + 1; i < OPERATION_COUNT; i++)
        sum += counts[i];
    return sum;
}

const char *operations_commonest(const uint64_t counts[OPERATION_COUNT])
{
    int most = 0;

    for (int i = 1; i < OPERATION_COUNT; i++)
        most = counts[i] > counts[most] ? i : most;
    return counts[most] ? operation_names[most] : NULL;
}
