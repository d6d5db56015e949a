/* What has been worked out from one hour of the stored counters, kept for as long as they stay the
 * same. For this folder only. */
#pragma once

#include "knowledgebase/db/db.h"

/* Stored: do not renumber. */
enum hour_kind {
    HOUR_JOB_TOTALS,
    HOUR_SERVER_BYTES,
};

struct hour_key {
    enum hour_kind kind;
    int64_t hour; /* since the epoch */
    uint64_t fingerprint;
};

/* Returns 1 with *data, to free, 0 if none is stored under this fingerprint, or -1. */
int hour_cache_get(struct kb *kb, struct hour_key key, void **data, size_t *size,
                   struct error *err);

int hour_cache_put(struct kb *kb, struct hour_key key, const void *data, size_t size,
                   struct error *err);
