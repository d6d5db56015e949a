/* The readings of one target's job_stats, in memory and encoded. For this folder only. */
#pragma once

#include "knowledgebase/series/chunk.h"

#define JOB_ID_SIZE 48
#define JOBSTATS_CHUNK_MAX_READINGS ((size_t)1 << 19)

/* An entry that was the same at every census from first_ms to last_ms. */
struct job_reading {
    char id[JOB_ID_SIZE];
    int64_t first_ms;
    int64_t last_ms;
    int64_t active_ms;
    int64_t made_ms;
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t requests;
    uint64_t operations[OPERATION_COUNT]; /* all 0 in what was stored before they were kept */
};

/* Starts zeroed. */
struct jobstats_chunk {
    struct job_reading *readings;
    size_t count;
    size_t capacity;
    int64_t *censuses_ms;
    size_t census_count;
    size_t census_capacity;
};

/* Its id is left empty. */
struct job_reading job_reading_of(const struct job_sample *sample);

int jobstats_chunk_add(struct jobstats_chunk *jobs, const struct job_reading *reading,
                       struct error *err);
int jobstats_chunk_add_census(struct jobstats_chunk *jobs, int64_t time_ms, struct error *err);
void jobstats_chunk_clear(struct jobstats_chunk *jobs);

/* Sorts by id and time, drops repeats, and joins readings between which nothing happened. */
void jobstats_chunk_normalize(struct jobstats_chunk *jobs);

/* These two need a normalized chunk. The last census before `time_ms`, or 0; and whether one of the
 * readings is of that id and covers that reading's time. */
int64_t jobstats_chunk_census_before(const struct jobstats_chunk *jobs, int64_t time_ms);
bool jobstats_chunk_covers(const struct jobstats_chunk *jobs, const struct job_reading *reading);

/* Drops from a normalized one what was read in [from_ms, to_ms). Returns how many readings that
 * touched. */
size_t jobstats_chunk_remove(struct jobstats_chunk *jobs, int64_t from_ms, int64_t to_ms);

/* Fills in the times and data of `chunk` from a normalized one. Free the result, which holds the
 * data. */
void *jobstats_chunk_encode(const struct jobstats_chunk *jobs, struct chunk *chunk,
                            struct error *err);

/* Appends to `jobs`. */
int jobstats_chunk_decode(struct jobstats_chunk *jobs, const struct chunk *chunk,
                          struct error *err);
