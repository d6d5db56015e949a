/* Encodes samples column by column: differences, a common factor, runs of zeros, then zstd. */
#include "knowledgebase/series/block.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "common/array.h"
#include "knowledgebase/series/varint.h"

#define BLOCK_VERSION 1
#define CHECKSUM_BYTES 4
#define COLUMNS 4
#define HEADER_BYTES (1 + 12 * VARINT_MAX_BYTES)
#define SMALLEST_COMPRESSED 128 /* below this a zstd frame costs more than it saves */
#define ZSTD_LEVEL 1

_Static_assert(sizeof(struct sample) == COLUMNS * sizeof(uint64_t), "a sample is its columns");

struct block_codec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    uint8_t *body;
    size_t body_capacity;
    uint8_t *block;
    size_t block_capacity;
};

struct block_codec *block_codec_create(void)
{
    struct block_codec *codec = calloc(1, sizeof *codec);

    if (!codec)
        return NULL;
    codec->compressor = ZSTD_createCCtx();
    codec->decompressor = ZSTD_createDCtx();
    if (codec->compressor && codec->decompressor)
        return codec;
    block_codec_destroy(codec);
    return NULL;
}

void block_codec_destroy(struct block_codec *codec)
{
    if (!codec)
        return;
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    free(codec->body);
    free(codec->block);
    free(codec);
}

static inline uint64_t get_field(const struct sample *sample, size_t column)
{
    uint64_t value;

    memcpy(&value, (const char *)sample + column * sizeof value, sizeof value);
    return value;
}

static inline void set_field(struct sample *sample, size_t column, uint64_t value)
{
    memcpy((char *)sample + column * sizeof value, &value, sizeof value);
}

/* All arithmetic on columns wraps at 2^64, so every value comes back exactly. */
static inline uint64_t change_at(const struct sample *items, size_t i, size_t column, uint64_t step)
{
    return get_field(&items[i], column) - get_field(&items[i - 1], column) - step;
}

static inline uint64_t magnitude(uint64_t change)
{
    return change >> 63 ? -change : change;
}

static uint64_t common_factor(uint64_t factor, uint64_t value)
{
    while (factor > 1) {
        uint64_t rest = value % factor;

        value = factor;
        factor = rest;
    }
    return factor == 1 ? 1 : value;
}

/* Boyer and Moore's vote: the time step that most intervals have, if there is one. */
static uint64_t commonest_step(const struct sample *items, size_t count)
{
    uint64_t step = 0;
    size_t votes = 0;

    for (size_t i = 1; i < count; i++) {
        if (votes == 0)
            step = change_at(items, i, 0, 0);
        votes = step == change_at(items, i, 0, 0) ? votes + 1 : votes - 1;
    }
    return step;
}

static uint8_t *put_column(uint8_t *out, const struct sample *items, size_t count, size_t column)
{
    uint64_t step = column == 0 ? commonest_step(items, count) : 0;
    uint64_t factor = 0;

    out = varint_put(out, step);
    for (size_t i = 1, previous = 0; i < count; i++) {
        uint64_t change = change_at(items, i, column, step);

        if (change != 0) {
            factor = common_factor(factor, magnitude(change));
            out = varint_put(out, i - previous);
            previous = i;
        }
    }
    *out++ = 0;
    if (factor == 0)
        return out;
    out = varint_put(out, factor);
    for (size_t i = 1; i < count; i++) {
        uint64_t change = change_at(items, i, column, step);

        if (change != 0)
            out = varint_put(out, (magnitude(change) / factor - 1) << 1 | change >> 63);
    }
    return out;
}

/* items[0] is already set. */
static inline void get_column(struct varint_cursor *in, struct sample *items, size_t count,
                              size_t column)
{
    uint64_t step = varint_get(in);
    uint64_t value = get_field(items, column);
    const uint8_t *runs_end = memchr(in->at, 0, (size_t)(in->end - in->at));
    size_t i = 1;

    if (!runs_end) {
        in->bad = true;
        return;
    }

    struct varint_cursor runs = {in->at, runs_end, false};
    struct varint_cursor changes = {runs_end + 1, in->end, false};
    uint64_t factor = runs.at < runs.end ? varint_get(&changes) : 0;

    while (runs.at < runs.end) {
        uint64_t distance = varint_get(&runs);
        uint64_t code = varint_get(&changes);
        uint64_t change = ((code >> 1) + 1) * factor;

        if (distance == 0 || distance > count - i) {
            in->bad = true;
            return;
        }
        while (--distance > 0)
            set_field(&items[i++], column, value += step);
        value += step + (code & 1 ? -change : change);
        set_field(&items[i++], column, value);
    }
    while (i < count)
        set_field(&items[i++], column, value += step);
    in->at = changes.at;
    in->bad |= changes.bad;
}

static uint64_t add_rise(uint64_t sum, uint64_t from, uint64_t to)
{
    if (to > from && __builtin_add_overflow(sum, to - from, &sum))
        return UINT64_MAX;
    return sum;
}

static uint8_t *put_summary(uint8_t *out, const struct sample *items, size_t count)
{
    uint64_t bytes = 0;
    double peak = 0;

    for (const struct sample *a = items, *b = a + 1; b < items + count; a++, b++) {
        if (a->read_bytes == b->read_bytes && a->write_bytes == b->write_bytes)
            continue;
        bytes = add_rise(bytes, a->read_bytes, b->read_bytes);
        bytes = add_rise(bytes, a->write_bytes, b->write_bytes);
        peak = fmax(peak, samples_rate(a, b));
    }
    out = varint_put(out, count);
    for (size_t column = 0; column < COLUMNS; column++) {
        out = varint_put(out, get_field(items, column));
        out = varint_put(out, get_field(&items[count - 1], column) - get_field(items, column));
    }
    out = varint_put(out, bytes);
    return varint_put(out, peak < 0x1p64 ? (uint64_t)ceil(peak) : UINT64_MAX);
}

static size_t largest_body(size_t count)
{
    return COLUMNS * (count + 2) * (VARINT_MAX_BYTES + 4);
}

/* The body's size if it is compressed, else 0; then the body. */
static uint8_t *put_body(struct block_codec *codec, uint8_t *out, size_t size)
{
    if (size >= SMALLEST_COMPRESSED) {
        uint8_t *frame = varint_put(out, size);
        size_t packed =
            ZSTD_compressCCtx(codec->compressor, frame, size, codec->body, size, ZSTD_LEVEL);

        if (!ZSTD_isError(packed))
            return frame + packed;
    }
    return mempcpy(varint_put(out, 0), codec->body, size);
}

const uint8_t *block_encode(struct block_codec *codec, const struct sample *items, size_t count,
                            size_t *size, struct error *err)
{
    size_t room = largest_body(count);

    if (ARRAY_RESERVE(codec->body, codec->body_capacity, room) < 0 ||
        ARRAY_RESERVE(codec->block, codec->block_capacity, HEADER_BYTES + room + CHECKSUM_BYTES) <
            0) {
        error_format(err, "out of memory");
        return NULL;
    }

    uint8_t *body_end = codec->body;

    for (size_t column = 0; column < COLUMNS; column++)
        body_end = put_column(body_end, items, count, column);
    codec->block[0] = BLOCK_VERSION;

    uint8_t *out = put_summary(codec->block + 1, items, count);

    out = put_body(codec, out, (size_t)(body_end - codec->body));

    uLong checksum = crc32_z(0, codec->block, (size_t)(out - codec->block));

    for (int i = 0; i < CHECKSUM_BYTES; i++)
        *out++ = (uint8_t)(checksum >> 8 * i);
    *size = (size_t)(out - codec->block);
    return codec->block;
}

static int open_block(struct varint_cursor *in, const uint8_t *data, size_t size, struct error *err)
{
    uLong checksum = 0;

    if (size <= CHECKSUM_BYTES)
        return error_set(err, "it is cut short");
    size -= CHECKSUM_BYTES;
    for (int i = 0; i < CHECKSUM_BYTES; i++)
        checksum |= (uLong)data[size + (size_t)i] << 8 * i;
    if (checksum != crc32_z(0, data, size))
        return error_set(err, "its checksum is wrong");
    if (data[0] != BLOCK_VERSION)
        return error_set(err, "it has format %d, which needs a newer iogate", data[0]);
    *in = (struct varint_cursor){data + 1, data + size, false};
    return 0;
}

static int get_summary(struct varint_cursor *in, struct block_summary *summary, struct error *err)
{
    summary->count = varint_get(in);
    for (size_t column = 0; column < COLUMNS; column++) {
        uint64_t first = varint_get(in);

        set_field(&summary->first, column, first);
        set_field(&summary->last, column, first + varint_get(in));
    }
    summary->bytes = varint_get(in);
    summary->peak_bytes_per_s = varint_get(in);

    int64_t first_ms = summary->first.time_ms;
    int64_t last_ms = summary->last.time_ms;

    if (in->bad || first_ms < 0 || last_ms < first_ms || last_ms >= SAMPLE_TIME_LIMIT_MS ||
        first_ms / HOUR_MS != last_ms / HOUR_MS ||
        summary->count - 1 > (size_t)(last_ms - first_ms))
        return error_set(err, "its header is malformed");
    return 0;
}

int block_summarize(const uint8_t *data, size_t size, struct block_summary *summary,
                    struct error *err)
{
    struct varint_cursor in;

    return open_block(&in, data, size, err) < 0 ? -1 : get_summary(&in, summary, err);
}

/* Points `in` at the uncompressed body. */
static int get_body(struct block_codec *codec, struct varint_cursor *in, size_t count,
                    struct error *err)
{
    size_t size = varint_get(in);

    if (size == 0)
        return 0;
    if (size > largest_body(count))
        return error_set(err, "its header is malformed");
    if (ARRAY_RESERVE(codec->body, codec->body_capacity, size) < 0)
        return error_no_memory(err);
    if (ZSTD_decompressDCtx(codec->decompressor, codec->body, size, in->at,
                            (size_t)(in->end - in->at)) != size)
        return error_set(err, "it cannot be decompressed");
    *in = (struct varint_cursor){codec->body, codec->body + size, false};
    return 0;
}

int block_decode(struct block_codec *codec, const uint8_t *data, size_t size,
                 struct samples *samples, struct error *err)
{
    struct block_summary summary;
    struct varint_cursor in;

    if (open_block(&in, data, size, err) < 0 || get_summary(&in, &summary, err) < 0 ||
        get_body(codec, &in, summary.count, err) < 0 ||
        samples_reserve(samples, summary.count, err) < 0)
        return -1;

    struct sample *items = samples->items + samples->count;

    items[0] = summary.first;
    for (size_t column = 0; column < COLUMNS; column++)
        get_column(&in, items, summary.count, column);
    for (size_t i = 1; !in.bad && i < summary.count; i++)
        in.bad = items[i].time_ms <= items[i - 1].time_ms;
    if (in.bad || in.at != in.end ||
        memcmp(&items[summary.count - 1], &summary.last, sizeof summary.last) != 0)
        return error_set(err, "its samples are malformed");
    samples->count += summary.count;
    return 0;
}
