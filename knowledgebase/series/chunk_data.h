/* The contents of a chunk of any kind, in memory. For this folder only. */
#pragma once

#include "knowledgebase/series/jobstats_chunk.h"

#define CHUNK_STATS_STEP_MS 60000

/* Uses `jobs` or `stats`, by its kind. Both start zeroed. */
struct chunk_data {
    enum chunk_kind kind;
    char target[TARGET_NAME_SIZE];
    struct jobstats_chunk jobs;
    struct samples stats;
};

/* An empty one of that chunk's kind and target. */
struct chunk_data chunk_data_like(const struct chunk *chunk);

/* Appends. */
int chunk_data_decode(struct kb *kb, struct chunk_data *data, const struct chunk *chunk,
                      struct error *err);

/* Sorts it and drops what is redundant. The order in which it was added does not matter. */
void chunk_data_normalize(struct chunk_data *data);

/* Drops from a normalized one what lies in [from_ms, to_ms), and returns how many samples. */
size_t chunk_data_remove(struct chunk_data *data, int64_t from_ms, int64_t to_ms);

typedef int chunk_save_fn(struct kb *kb, const struct chunk *chunk, struct error *err);

/* Encodes a normalized one, unless it is empty, for chunk_store or chunk_stage. */
int chunk_data_save(struct kb *kb, const struct chunk_data *data, chunk_save_fn *save,
                    struct error *err);

void chunk_data_clear(struct chunk_data *data);
