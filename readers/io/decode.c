/* The decoders of a stream: compression, tar and UTF-16. */
#include "readers/io/decode.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/array.h"

#define TAR_MAGIC "ustar"
#define TAR_MAGIC_AT 257

struct unpacker {
    const char *name;
    struct archive *archive;
    struct stream *from;
    struct error cause; /* if `from` failed */
};

/* libarchive does not check gzip's CRC, and would pass on damaged counters. */
static ssize_t decode_gzip(struct stream *stream, void *to, size_t size, struct error *err)
{
    struct stream *from = stream->below;
    z_stream *gzip = stream->state;

    gzip->next_out = to;
    gzip->avail_out = size;
    for (;;) {
        int status, more;

        gzip->next_in = from->buffer + from->at;
        gzip->avail_in = from->end - from->at;
        status = inflate(gzip, Z_SYNC_FLUSH);
        from->at = from->end - gzip->avail_in;
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            return error_set(err, "damaged gzip data: %s", gzip->msg ? gzip->msg : zError(status));
        if (status == Z_STREAM_END)
            inflateReset(gzip);
        if (gzip->avail_out < size)
            return (ssize_t)(size - gzip->avail_out);
        if ((more = stream_need(from, 1, err)) <= 0)
            return more == 0 && gzip->total_in ? error_set(err, "the gzip data is truncated")
                                               : more;
    }
}

static void gzip_destroy(void *gzip)
{
    inflateEnd(gzip);
    free(gzip);
}

static int push_gzip(struct stream **stream, struct error *err)
{
    z_stream *gzip = calloc(1, sizeof *gzip);

    if (gzip && inflateInit2(gzip, MAX_WBITS + 16) == Z_OK)
        return stream_push(stream, decode_gzip, gzip, gzip_destroy, err);
    free(gzip);
    return error_no_memory(err);
}

static la_ssize_t read_packed(struct archive *archive, void *arg, const void **bytes)
{
    struct unpacker *unpacker = arg;
    struct stream *from = unpacker->from;
    size_t size;

    (void)archive;
    if (stream_need(from, 1, &unpacker->cause) < 0)
        return -1;
    *bytes = from->buffer + from->at;
    size = from->end - from->at;
    from->at = from->end;
    return (la_ssize_t)size;
}

static int unpack_error(const struct unpacker *unpacker, struct error *err)
{
    const char *cause = archive_error_string(unpacker->archive);

    if (*unpacker->cause.text)
        return error_set(err, "%s", unpacker->cause.text);
    return error_set(err, "the %s data is truncated or damaged%s%s", unpacker->name,
                     cause ? ": " : "", cause ? cause : "");
}

static ssize_t decode_packed(struct stream *stream, void *to, size_t size, struct error *err)
{
    struct unpacker *unpacker = stream->state;
    ssize_t made = archive_read_data(unpacker->archive, to, size);

    return made < 0 ? unpack_error(unpacker, err) : made;
}

static void unpacker_destroy(void *state)
{
    struct unpacker *unpacker = state;

    archive_read_free(unpacker->archive);
    free(unpacker);
}

/* Without a filter it reads a tar. libarchive's whole set of filters would run other programs. */
static int push_unpacker(struct stream **stream, const char *name, int (*filter)(struct archive *),
                         struct error *err)
{
    struct unpacker *unpacker = calloc(1, sizeof *unpacker);
    struct archive *archive;

    if (stream_push(stream, decode_packed, unpacker, unpacker_destroy, err) < 0)
        return -1;
    if (!(archive = archive_read_new()))
        return error_no_memory(err);
    *unpacker = (struct unpacker){.name = name, .archive = archive, .from = (*stream)->below};
    if (filter) {
        filter(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    } else {
        archive_read_support_format_tar(archive);
    }
    if (archive_read_open(archive, unpacker, NULL, read_packed, NULL) != ARCHIVE_OK)
        return unpack_error(unpacker, err);
    if (filter && archive_filter_count(archive) < 2)
        return error_set(err, "the %s data is truncated or damaged", name);
    return filter && stream_next_member(*stream, &(struct tar_member){0}, err) < 0 ? -1 : 0;
}

int stream_next_member(struct stream *stream, struct tar_member *member, struct error *err)
{
    struct unpacker *unpacker = stream->state;
    struct archive_entry *entry;
    int status;

    stream->at = stream->end;
    do
        status = archive_read_next_header(unpacker->archive, &entry);
    while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) &&
           (archive_entry_filetype(entry) != AE_IFREG || !archive_entry_pathname(entry)));
    stream->ended = status == ARCHIVE_EOF;
    if (stream->ended) { /* a checksum of the whole may follow the padding */
        while ((status = stream_need(unpacker->from, 1, err)) > 0)
            unpacker->from->at = unpacker->from->end;
        return status;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return unpack_error(unpacker, err);
    member->name = archive_entry_pathname(entry);
    member->written_ms = (int64_t)(uint32_t)archive_entry_mtime(entry) * 1000;
    return 1;
}

int stream_decompress(struct stream **stream, struct error *err)
{
    static const struct {
        const char *magic;
        const char *name;
        int (*filter)(struct archive *);
    } kinds[] = {
        {"\x1f\x8b", "gzip", NULL},
        {"\x28\xb5\x2f\xfd", "zstd", archive_read_support_filter_zstd},
        {"\x50\x2a\x4d\x18", "zstd", archive_read_support_filter_zstd}, /* of pzstd */
        {"\xfd\x37zXZ", "xz", archive_read_support_filter_xz},
        {"BZh", "bzip2", archive_read_support_filter_bzip2},
    };
    int found = 0;

    for (size_t i = 0; i < ARRAY_LENGTH(kinds) && found == 0; i++)
        if ((found = stream_starts_with(*stream, kinds[i].magic, strlen(kinds[i].magic), err)) > 0)
            return kinds[i].filter ? push_unpacker(stream, kinds[i].name, kinds[i].filter, err)
                                   : push_gzip(stream, err);
    if (found == 0 && (found = stream_starts_with(*stream, "PK\x03\x04", 4, err)) > 0)
        return error_set(err, "zip files are not read: unpack it, or save the spreadsheet as CSV");
    return found;
}

int stream_open_tar(struct stream **stream, struct error *err)
{
    struct stream *from = *stream;
    size_t end = TAR_MAGIC_AT + strlen(TAR_MAGIC);

    /* A live stream of text must not be waited for. */
    for (size_t i = 0; i < end; i++) {
        int more = stream_need(from, i + 1, err);

        if (more <= 0 || from->buffer[from->at + i] == '\n' || from->buffer[from->at + i] == '\r')
            return more < 0 ? -1 : 0;
    }
    if (memcmp(from->buffer + from->at + TAR_MAGIC_AT, TAR_MAGIC, strlen(TAR_MAGIC)) != 0 ||
        !memchr(from->buffer + from->at, '\0', TAR_MAGIC_AT))
        return 0;
    return push_unpacker(stream, "tar", NULL, err) < 0 ? -1 : 1;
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
