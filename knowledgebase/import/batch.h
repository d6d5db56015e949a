/* The hidden blocks of one import, from staging to publication. For this folder only. */
#pragma once

#include "knowledgebase/series/store.h"

/* Set `kb`, and `lock_fd` to -1; the rest starts zeroed. */
struct batch {
    struct kb *kb;
    int lock_fd;
    int64_t id; /* 0 until the first block */
    size_t block_count;
    int64_t *hours; /* those it has blocks in, sorted */
    size_t hour_count;
    size_t hour_capacity;
};

/* These two run inside db_begin. */
int batch_add(struct batch *batch, int64_t target, const struct sample *items, size_t count,
              struct error *err);
int batch_publish(struct batch *batch, struct error *err);

/* After publication: compacts its hours, and does a bounded share of the compacting and cleaning
 * that killed imports left undone. */
int batch_clean_up(struct batch *batch, struct error *err);

/* Removes its blocks, unless they were published. */
void batch_close(struct batch *batch, bool published);
