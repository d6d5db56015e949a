/* What a miner has made of a stretch of one file system's traffic, kept so that it need not read
 * that stretch again. An entry can always be made anew, so losing one costs only time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/target.h"
#include "knowledgebase/kb.h"

struct kb_burst_cache {
    char filesystem[FILESYSTEM_NAME_SIZE];
    int64_t slice;
    uint64_t fingerprint; /* of all that it was made from */
    uint8_t *data;
    size_t size;
};

/* A value that changes whenever an interval that overlaps [from_ms, to_ms) may have; 0 if there
 * are no samples near. It holds for copies of this knowledge base too. */
int kb_traffic_fingerprint(struct kb *kb, const char *filesystem, int64_t from_ms, int64_t to_ms,
                           uint64_t *fingerprint, struct error *err);

/* Looks for the entry with this file system, slice and fingerprint. 1 with its data, which the
 * caller frees; 0 if there is none; or -1. */
int kb_burst_cache_get(struct kb *kb, struct kb_burst_cache *item, struct error *err);

/* Keeps all or none, each in place of its slice's earlier one. */
int kb_burst_cache_put(struct kb *kb, const struct kb_burst_cache *items, size_t count,
                       struct error *err);

int kb_burst_cache_drop_before(struct kb *kb, const char *filesystem, int64_t slice,
                               struct error *err);
