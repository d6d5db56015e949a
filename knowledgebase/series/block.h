/* The encoding of one target's samples within one hour, as docs/reference.md lays it out. */
#pragma once

#include "knowledgebase/series/samples.h"

/* What can be read without decompressing. */
struct block_summary {
    size_t count;
    struct sample first;
    struct sample last;
    uint64_t bytes; /* the counters' rises; this and the peak stop at UINT64_MAX */
    uint64_t peak_bytes_per_s;
};

/* Holds the buffers and zstd's state between calls. */
struct block_codec;

struct block_codec *block_codec_create(void);
void block_codec_destroy(struct block_codec *codec);

/* Takes at least one sample, in strictly rising time within one hour. The result lives until the
 * codec's next call. */
const uint8_t *block_encode(struct block_codec *codec, const struct sample *items, size_t count,
                            size_t *size, struct error *err);

/* Appends to `samples`, or fails and appends nothing. */
int block_decode(struct block_codec *codec, const uint8_t *data, size_t size,
                 struct samples *samples, struct error *err);

int block_summarize(const uint8_t *data, size_t size, struct block_summary *summary,
                    struct error *err);
