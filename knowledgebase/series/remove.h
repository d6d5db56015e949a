/* Removes one target's samples in a range of time. For this folder only. Both run inside db_begin.
 */
#pragma once

#include "knowledgebase/series/chunk.h"

struct series_removal {
    int64_t from_ms; /* [from_ms, to_ms) */
    int64_t to_ms;
    bool dry_run;   /* only counts */
    bool yields;    /* may commit on its way */
    size_t samples; /* grows by those that it finds */
};

/* The published samples of bytes. */
int series_remove_blocks(struct kb *kb, int64_t target, struct series_removal *removal,
                         struct error *err);

int series_remove_chunks(struct kb *kb, enum chunk_kind kind, const char *target,
                         struct series_removal *removal, struct error *err);
