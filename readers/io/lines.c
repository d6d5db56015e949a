/* The lines of a stream. Most are handed out in place, without a copy. */
#include "readers/io/lines.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"

/* The bytes before the first CR or LF. */
static size_t span_line(const char *text, size_t size, bool keeps_cr)
{
    const char *lf = memchr(text, '\n', size);
    size_t length = lf ? (size_t)(lf - text) : size;
    const char *cr = keeps_cr ? NULL : memchr(text, '\r', length);

    return cr ? (size_t)(cr - text) : length;
}

static int join(struct lines *lines, const char *part, size_t length, struct error *err)
{
    lines->refused = lines->length + length > LINE_MAX_BYTES;
    if (lines->refused)
        return error_set(err, "the line is longer than the limit of %zu bytes", LINE_MAX_BYTES);
    if (ARRAY_RESERVE(lines->joined, lines->joined_capacity, lines->length + length + 1) < 0)
        return error_no_memory(err);
    memcpy(lines->joined + lines->length, part, length);
    lines->text = lines->joined;
    lines->length += length;
    return 0;
}

/* Takes buffered bytes into the current line, up to its end. */
static int take(struct lines *lines, struct error *err)
{
    struct stream *stream = lines->stream;
    char *part = (char *)stream->buffer + stream->at;
    size_t size = stream->end - stream->at;
    size_t length = span_line(part, size, lines->keeps_cr);

    if (lines->after_cr && *part == '\n') {
        lines->after_cr = false;
        stream->at++;
        return 0;
    }
    lines->terminated = length < size;
    lines->after_cr = lines->terminated && part[length] == '\r';
    stream->at += length + lines->terminated;
    if (lines->refused)
        return 0;
    lines->refused = memchr(part, '\0', length) != NULL;
    if (lines->refused)
        return error_set(err, "a NUL byte: this is not text, or is UTF-16 without a byte-order "
                              "mark");
    if (!lines->terminated || lines->length > 0)
        return join(lines, part, length, err);
    lines->text = part;
    lines->length = length;
    return 0;
}

static int pass_refused(struct lines *lines, struct error *err)
{
    int more = 1;

    while (!lines->terminated && (more = stream_need(lines->stream, 1, err)) > 0)
        take(lines, err);
    lines->refused = false;
    return more;
}

/* Nearly every line is whole in the buffer and ends with LF: one search finds it. */
static bool take_plain(struct lines *lines)
{
    struct stream *stream = lines->stream;
    char *start = (char *)stream->buffer + stream->at;
    char *end;

    if (lines->after_cr)
        return false;
    if (lines->plain_bytes == 0) {
        end = memchr(start, '\r', stream->end - stream->at);
        lines->plain_bytes = strnlen(start, end ? (size_t)(end - start) : stream->end - stream->at);
    }
    end = memchr(start, '\n', lines->plain_bytes);
    if (!end) {
        lines->plain_bytes = 0;
        return false;
    }
    lines->text = start;
    lines->length = (size_t)(end - start);
    lines->plain_bytes -= lines->length + 1;
    stream->at += lines->length + 1;
    return true;
}

int lines_next(struct lines *lines, struct error *err)
{
    if (lines->again) {
        lines->again = false;
        return 1;
    }
    if (lines->refused && pass_refused(lines, err) < 0)
        return -1;
    lines->number++;
    lines->length = 0;
    lines->terminated = take_plain(lines);
    while (!lines->terminated) {
        int more = stream_need(lines->stream, 1, err);

        if (more < 0 || (more && take(lines, err) < 0))
            return -1;
        if (!more && lines->length == 0) {
            lines->number--;
            return 0;
        }
        if (!more)
            break;
    }
    lines->text[lines->length] = '\0';
    /* On any line, because files get concatenated. */
    if (lines->length >= 3 && memcmp(lines->text, "\xef\xbb\xbf", 3) == 0) {
        lines->text += 3;
        lines->length -= 3;
    }
    if (lines->indent)
        lines_unindent(lines, lines->indent);
    return 1;
}

void lines_unindent(struct lines *lines, size_t indent)
{
    lines->indent = indent;
    for (; indent > 0 && (*lines->text == ' ' || *lines->text == '\t'); indent--) {
        lines->text++;
        lines->length--;
    }
}

int lines_end(struct lines *lines, struct error *err)
{
    int crlf = lines->after_cr ? stream_starts_with(lines->stream, "\n", 1, err) : 0;

    if (!lines->after_cr || crlf < 0)
        return crlf < 0 ? -1 : LINE_END_LF;
    return crlf ? LINE_END_CRLF : LINE_END_CR;
}

void lines_unread(struct lines *lines)
{
    lines->again = true;
}

void lines_release(struct lines *lines)
{
    free(lines->joined);
}
