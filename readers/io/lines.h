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
    bool keeps_cr;   /* may be set: only LF ends a line, and a CR is text even before it */
    /* Private: */
    bool again;
    size_t indent;
    bool after_cr;
    size_t plain_bytes; /* so many unread bytes are known to hold no CR or NUL */
    char *joined;       /* holds a line that spans two fillings of the stream's buffer */
    size_t joined_capacity;
};

/* Returns 1 as soon as a line is complete, 0 at the end, or -1. */
int lines_next(struct lines *lines, struct error *err);

/* Makes the next call give the current line once more. */
void lines_unread(struct lines *lines);

/* Takes up to `indent` blanks off the start of this line and of all that follow. */
void lines_unindent(struct lines *lines, size_t indent);

enum line_end {
    LINE_END_LF, /* or none */
    LINE_END_CRLF,
    LINE_END_CR,
};

/* What ended the current line, or -1. It may wait for the next byte, and the line's text is lost.
 */
int lines_end(struct lines *lines, struct error *err);

void lines_release(struct lines *lines);
