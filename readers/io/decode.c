/* The decoders of a stream: gzip, zstd and UTF-16. */
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "common/array.h"
#include "readers/io/stream.h"

struct inflater {
    const char *name;
    /* Decodes some of what `from` has buffered, and returns the number of bytes made. */
    ssize_t (*step)(struct inflater *inflater, struct stream *from, void *to, size_t size,
                    struct error *err);
    bool in_member;
    z_stream gzip;
    ZSTD_DStream *zstd;
};

static ssize_t step_gzip(struct inflater *inflater, struct stream *from, void *to, size_t size,
                         struct error *err)
{
    z_stream *gzip = &inflater->gzip;
    int status;

    gzip->next_in = from->buffer + from->at;
    gzip->avail_in = from->end - from->at;
    gzip->next_out = to;
    gzip->avail_out = size;
    status = inflate(gzip, Z_SYNC_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return error_set(err, "damaged gzip data: %s", gzip->msg ? gzip->msg : zError(status));
    from->at = from->end - gzip->avail_in;
    inflater->in_member = status != Z_STREAM_END;
    if (!inflater->in_member)
        inflateReset(gzip);
    return (ssize_t)(size - gzip->avail_out);
}

static ssize_t step_zstd(struct inflater *inflater, struct stream *from, void *to, size_t size,
                         struct error *err)
{
    ZSTD_inBuffer in = {from->buffer, from->end, from->at};
    ZSTD_outBuffer out = {to, size, 0};
    size_t status = ZSTD_decompressStream(inflater->zstd, &out, &in);

    if (ZSTD_isError(status))
        return error_set(err, "damaged zstd data: %s", ZSTD_getErrorName(status));
    from->at = in.pos;
    inflater->in_member = status != 0;
    return (ssize_t)out.pos;
}

static ssize_t decode_compressed(struct stream *stream, void *to, size_t size, struct error *err)
{
    struct inflater *inflater = stream->state;
    struct stream *from = stream->below;

    for (;;) {
        int more;

        /* Within a member there may be output left although all input is used. */
        if (inflater->in_member || from->at < from->end) {
            ssize_t made = inflater->step(inflater, from, to, size, err);

            if (made != 0)
                return made;
        }
        more = stream_need(from, 1, err);
        if (more == 0 && inflater->in_member)
            return error_set(err, "the %s data is truncated", inflater->name);
        if (more <= 0)
            return more;
    }
}

static void inflater_destroy(void *state)
{
    struct inflater *inflater = state;

    inflateEnd(&inflater->gzip);
    ZSTD_freeDStream(inflater->zstd);
    free(inflater);
}

static struct inflater *inflater_create(const char *name)
{
    struct inflater *inflater = calloc(1, sizeof *inflater);
    bool gzip = strcmp(name, "gzip") == 0;

    if (!inflater)
        return NULL;
    inflater->name = name;
    inflater->step = gzip ? step_gzip : step_zstd;
    if (!gzip)
        inflater->zstd = ZSTD_createDStream();
    if (gzip ? inflateInit2(&inflater->gzip, MAX_WBITS + 16) == Z_OK : inflater->zstd != NULL)
        return inflater;
    free(inflater);
    return NULL;
}

int stream_decompress(struct stream **stream, struct error *err)
{
    static const struct {
        const char *magic;
        const char *name;
        const char *advice; /* NULL where it is read */
    } kinds[] = {
        {"\x1f\x8b", "gzip", NULL},
        {"\x28\xb5\x2f\xfd", "zstd", NULL},
        {"\x50\x2a\x4d\x18", "zstd", NULL}, /* pzstd starts with a skippable frame */
        {"\xfd\x37zXZ", "xz", "pipe it through xzcat"},
        {"BZh9", "bzip2", "pipe it through bzcat"},
        {"PK\x03\x04", "zip", "unpack it, or save the spreadsheet as CSV"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        int found = stream_starts_with(*stream, kinds[i].magic, strlen(kinds[i].magic), err);

        if (found < 0)
            return -1;
        if (found && kinds[i].advice)
            return error_set(err, "%s files are not read: %s", kinds[i].name, kinds[i].advice);
        if (found)
            return stream_push(stream, decode_compressed, inflater_create(kinds[i].name),
                               inflater_destroy, err);
    }
    return 0;
}

static ssize_t decode_utf16(struct stream *stream, void *to, size_t size, struct error *err)
{
    struct stream *from = stream->below;
    size_t room = size;
    size_t left = 0; /* of a character that is still incomplete */

    while (room == size) {
        int more = stream_need(from, left + 1, err);
        char *in = (char *)from->buffer + from->at;
        char *out = to;

        if (more == 0 && left > 0)
            return error_set(err, "the UTF-16 text is truncated");
        if (more <= 0)
            return more;
        left = from->end - from->at;
        if (iconv(stream->state, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ)
            return error_set(err, "damaged UTF-16 text");
        from->at = from->end - left;
    }
    return (ssize_t)(size - room);
}

static void close_converter(void *state)
{
    iconv_close(state);
}

int stream_to_utf8(struct stream **stream, struct error *err)
{
    int found = stream_starts_with(*stream, "\xff\xfe", 2, err);
    iconv_t converter;

    if (found == 0)
        found = stream_starts_with(*stream, "\xfe\xff", 2, err);
    if (found <= 0)
        return found;
    converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return error_errno(err, "cannot convert from UTF-16");
    return stream_push(stream, decode_utf16, converter, close_converter, err);
}
