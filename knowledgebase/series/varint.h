/* Numbers in seven bits a byte, low bits first (LEB128). For this folder only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VARINT_MAX_BYTES ((size_t)10)

struct varint_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool bad; /* set by a number that does not end in time */
};

static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t varint_get(struct varint_cursor *in)
{
    uint64_t value = 0;

    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    in->bad = true;
    return 0;
}

/* Moves the sign of a difference to the lowest bit, so that a small fall is a small number. */
static inline uint64_t varint_fold(uint64_t change)
{
    return change << 1 ^ -(change >> 63);
}

static inline uint64_t varint_unfold(uint64_t code)
{
    return code >> 1 ^ -(code & 1);
}
