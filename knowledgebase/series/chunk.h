/* The table of chunks, which SQL knows as `sheet`. A chunk is all that is known of one kind about
 * one target from its first to its last time. It lies within one period, and overlaps no other.
 * For this folder only. */
#pragma once

#include "knowledgebase/db/db.h"
#include "knowledgebase/traffic.h"

/* Stored: do not renumber. */
enum chunk_kind {
    CHUNK_JOBS, /* as jobstats_chunk.h encodes them; the others as block.h does */
    CHUNK_SERVICE = COUNTER_SERVICE,
    CHUNK_METADATA = COUNTER_METADATA,
    CHUNK_SPACE = COUNTER_SPACE,
    CHUNK_MDT_JOBS = 16, /* like CHUNK_JOBS, which are an OST's */
};

struct chunk {
    enum chunk_kind kind;
    const char *target;
    int64_t first_ms;
    int64_t last_ms;
    bool whole; /* nothing before it is needed to read the next: it has a census, or needs none */
    const uint8_t *data;
    size_t size;
};

bool chunk_has_jobs(enum chunk_kind kind);

/* The start of the period that holds `time_ms`. */
int64_t chunk_period_ms(enum chunk_kind kind, int64_t time_ms);

/* A row of the table. */
struct chunk chunk_of(sqlite3_stmt *row);

/* Adds one. The caller has removed those that it overlaps. */
int chunk_store(struct kb *kb, const struct chunk *chunk, struct error *err);

/* Adds a part of a chunk to the handle's private table, for import_chunks.h to publish. */
int chunk_stage(struct kb *kb, const struct chunk *chunk, struct error *err);

/* `first` marks the first chunk of a target. */
typedef int chunk_fn(void *arg, const struct chunk *chunk, bool first, struct error *err);

/* Visits, by target and time, the chunks in the filter's range and those beside it that complete
 * the intervals at its ends. */
int chunk_each(struct kb *kb, enum chunk_kind kind, const struct kb_traffic_filter *filter,
               chunk_fn *visit, void *arg, struct error *err);

bool chunk_target_is_selected(const struct kb_traffic_filter *filter, const char *name);

/* Whether the interval, or the instant, lies in the filter's range at least in part. */
bool chunk_in_range(const struct kb_traffic_filter *filter, int64_t start_ms, int64_t end_ms);

/* Puts the file and the chunk's place in front of a codec's message. Worth -1. */
#define chunk_damaged(kb, chunk, err)                                               \
    error_prefix(err, "%s: cannot read the history of %s at %lld", (kb)->path.text, \
                 (chunk)->target, (long long)((chunk)->first_ms / 1000))
