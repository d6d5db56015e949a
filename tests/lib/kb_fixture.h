/* What the tests of the knowledge base share. */
#pragma once

#include <stdlib.h>

#include "knowledgebase/import/import.h"
#include "tests/lib/unit.h"

#define START_MS INT64_C(1699999200000) /* on the hour */

/* Expects an `err` in scope. */
#define assert_ok(call) assert_string_equal((call) < 0 ? err.text : "succeeds", "succeeds")

/* A number below `limit`, from SplitMix64 with a fixed seed. */
static inline uint64_t draw(uint64_t limit)
{
    static uint64_t seed = 1;
    uint64_t z = seed += UINT64_C(0x9e3779b97f4a7c15);

    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return limit ? (z ^ z >> 31) % limit : 0;
}

static const struct history_settings fixture_history = {.max_gap_s = 900};

static inline struct kb *open_kb(const char *state_dir, enum kb_access access)
{
    struct error err;
    struct kb *kb = kb_open(state_dir, access, &fixture_history, &err);

    assert_ok(kb ? 0 : -1);
    assert_non_null(kb);
    return kb;
}

static inline void add_sample(struct kb_import *import, struct counter_sample sample)
{
    struct record_sink sink = kb_import_sink(import);
    struct error err;

    assert_ok(sink.counters(sink.arg, &sample, &err));
}

static inline struct kb_import_counts finish_import(struct kb_import *import)
{
    struct kb_import_counts counts = {0};
    struct error err;

    assert_ok(kb_import_commit(import, &counts, &err));
    kb_import_destroy(import);
    return counts;
}
