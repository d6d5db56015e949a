/* Streams that decode other streams. Each is pushed only if the first bytes call for it. */
#pragma once

#include "readers/io/stream.h"

int stream_decompress(struct stream **stream, struct error *err); /* gzip, zstd, xz, bzip2 */
int stream_to_utf8(struct stream **stream, struct error *err);    /* UTF-16 */

struct tar_member {
    const char *name; /* lasts until the next member */
    int64_t written_ms;
};

/* Returns 1 if it is a tar, 0 or -1. */
int stream_open_tar(struct stream **stream, struct error *err);

/* Makes a tar's stream that of its next regular file. Returns 1, 0 at the end, or -1. */
int stream_next_member(struct stream *stream, struct tar_member *member, struct error *err);
