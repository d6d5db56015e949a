/* A versioned, checksummed file of lines that is replaced in one step:
 *
 *     iogate KIND VERSION
 *     ...lines...
 *     end CHECKSUM
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/error.h"

#define SEALED_MAX_BYTES (64 << 20)

struct sealed_format {
    const char *name; /* in the state folder */
    const char *kind;
    int version;
    bool durable; /* must outlast a power cut */
};

typedef void sealed_print_fn(FILE *out, const void *arg);

/* One writer at a time. On failure the old file is untouched. */
int sealed_write(const char *state_dir, const struct sealed_format *format, sealed_print_fn *print,
                 const void *arg, struct error *err);

typedef int sealed_line_fn(void *arg, const char *line, struct error *err);

/* Visits the lines of a file that has been checked whole. errno is ENOENT only if there is none. */
int sealed_read(const char *state_dir, const struct sealed_format *format, sealed_line_fn *visit,
                void *arg, struct error *err);
