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

#define CHECKED_FILE_MAX_BYTES (64 << 20)

struct checked_file_format {
    const char *name; /* in the state folder */
    const char *kind;
    int version;
    bool durable; /* must outlast a power cut */
};

typedef void checked_file_print_fn(FILE *out, const void *arg);

/* One writer at a time. On failure the old file is untouched. */
int checked_file_write(const char *state_dir, const struct checked_file_format *format,
                       checked_file_print_fn *print, const void *arg, struct error *err);

typedef int checked_file_line_fn(void *arg, const char *line, struct error *err);

/* Visits the lines of a file that has been checked whole. errno is ENOENT only if there is none. */
int checked_file_read(const char *state_dir, const struct checked_file_format *format,
                      checked_file_line_fn *visit, void *arg, struct error *err);
