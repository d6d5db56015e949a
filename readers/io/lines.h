/* The lines of a stream, whether they end with LF, CRLF or CR. */
#pragma once

#include "readers/io/stream.h"

#define LINE_MAX_BYTES ((size_t)1 << 20)

/* Start with all but `stream` zero. */
struct lines {
    struct stream *stream;
    size_t number; /* of the current line, from 1 */
    char *text;    /* the current line without its end or byte-order mark; may be changed */
    size_t length;
    bool terminated; /* false for a last line that just stops */
    bool refused;    /* the failure was this line's alone, and the next call goes on behind it */
    /* Private: */
    bool again;
    bool after_cr;
    size_t plain_bytes; /* so many unread bytes are known to hold no CR or NUL */
    char *joined;       /* holds a line that spans two fillings of the stream's buffer */
    size_t joined_capacity;
};

/* Returns 1 as soon as a line is complete, 0 at the end, or -1. */
int lines_next(struct lines *lines, struct error *err);

/* Makes the next call give the current line once more. */
void lines_unread(struct lines *lines);

void lines_release(struct lines *lines);
