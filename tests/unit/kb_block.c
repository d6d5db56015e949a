/* The block codec: exact round trips, a frozen layout, and damage. */
#include <stdlib.h>
#include <zlib.h>

#include "knowledgebase/series/block.h"
#include "tests/lib/kb_fixture.h"

static struct block_codec *codec;
static struct error err;

static uint64_t next_counter(uint64_t value, uint64_t style)
{
    static const uint64_t edges[] = {0, 1, INT64_MAX, UINT64_C(1) << 63, UINT64_MAX};

    switch (style) {
    case 0:
        return value;
    case 1:
        return value + (draw(8) == 0 ? draw(900) << 20 : 0);
    case 2:
        return value + draw(1000000000) * 1000;
    case 3:
        return edges[draw(ARRAY_LENGTH(edges))];
    default:
        return draw(UINT64_MAX);
    }
}

static size_t invent(struct sample *items, size_t most)
{
    size_t count = 1 + draw(most);
    uint64_t styles[] = {draw(5), draw(5), draw(5)};
    uint64_t jitter_ms = 1 + draw(2) * 500;
    struct sample sample = {START_MS, draw(UINT64_MAX), draw(UINT64_MAX), 0};

    for (size_t i = 0; i < count; i++) {
        items[i] = sample;
        sample.time_ms += 1000 + (int64_t)draw(jitter_ms);
        sample.read_bytes = next_counter(sample.read_bytes, styles[0]);
        sample.write_bytes = next_counter(sample.write_bytes, styles[1]);
        sample.cleared_ms = (int64_t)next_counter((uint64_t)sample.cleared_ms, styles[2]);
    }
    return count;
}

static void any_samples_come_back_exactly(void **state)
{
    static struct sample items[2000];
    struct samples back = {0};
    size_t size;

    (void)state;
    for (int round = 0; round < 600; round++) {
        size_t count = invent(items, round % 2 ? 4 : ARRAY_LENGTH(items));
        const uint8_t *data = block_encode(codec, items, count, &size, &err);

        back.count = 0;
        assert_ok(block_decode(codec, data, size, &back, &err));
        assert_int_equal(back.count, count);
        assert_memory_equal(back.items, items, count * sizeof *items);
    }
    samples_clear(&back);
}

static void seal(uint8_t *data, size_t size)
{
    uLong checksum = crc32_z(0, data, size - 4);

    for (size_t i = 0; i < 4; i++)
        data[size - 4 + i] = (uint8_t)(checksum >> 8 * i);
}

/* Worked out from the manual's description, not taken from the encoder. */
static void format_1_stays_readable(void **state)
{
    const struct sample items[] = {{10, 7, 100, 0}, {15, 7, 106, 0}, {20, 7, 103, 0}};
    /* clang-format off */
    uint8_t data[] = {
        1, 3, 10, 10, 7, 0, 100, 3, 0, 0, 6, 0xb0, 0x09, 0,
        5, 0,  0, 0,  0, 1, 1, 0, 3, 2, 1,  0, 0,
        0, 0, 0, 0,
    };
    /* clang-format on */
    struct samples back = {0};
    struct block_summary summary;

    (void)state;
    seal(data, sizeof data);
    assert_ok(block_decode(codec, data, sizeof data, &back, &err));
    assert_int_equal(back.count, 3);
    assert_memory_equal(back.items, items, sizeof items);
    assert_ok(block_summarize(data, sizeof data, &summary, &err));
    assert_int_equal(summary.bytes, 6);
    assert_int_equal(summary.peak_bytes_per_s, 1200);
    data[0] = 2;
    seal(data, sizeof data);
    assert_int_equal(block_decode(codec, data, sizeof data, &back, &err), -1);
    assert_contains(err.text, "newer iogate");
    samples_clear(&back);
}

static void damage_is_an_error(void **state)
{
    struct sample items[60];
    struct samples back = {0};
    size_t size;

    (void)state;
    for (int round = 0; round < 3000; round++) {
        const uint8_t *data = block_encode(codec, items, invent(items, 60), &size, &err);
        uint8_t *copy = malloc(size);

        assert_non_null(copy);
        memcpy(copy, data, size);
        back.count = 0;
        assert_int_equal(block_decode(codec, copy, draw(size), &back, &err), -1);
        copy[draw(size)] ^= (uint8_t)(1 + draw(255));
        assert_int_equal(block_decode(codec, copy, size, &back, &err), -1);
        assert_int_equal(back.count, 0);
        /* Damage that the checksum misses must still give times in order, or an error. */
        seal(copy, size);
        block_decode(codec, copy, size, &back, &err);
        for (size_t i = 1; i < back.count; i++)
            assert_true(back.items[i].time_ms > back.items[i - 1].time_ms);
        free(copy);
    }
    samples_clear(&back);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_samples_come_back_exactly),
        cmocka_unit_test(format_1_stays_readable),
        cmocka_unit_test(damage_is_an_error),
    };

    codec = block_codec_create();

    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    block_codec_destroy(codec);
    return failed;
}
