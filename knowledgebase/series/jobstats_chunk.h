/* The readings of one target's job_stats, in memory and encoded. For this folder only. */
#pragma once

#include "knowledgebase/series/chunk.h"

#define JOB_ID_SIZE 48
#define JOB_SHEET_MAX_READINGS ((size_t)1 << 19)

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
};

/* Starts zeroed. */
struct job_sheet {
    struct job_reading *readings;
    size_t count;
    size_t capacity;
    int64_t *censuses_ms;
    size_t census_count;
    size_t census_capacity;
};

int job_sheet_add(struct job_sheet *jobs, const struct job_reading *reading, struct error *err);
int job_sheet_add_census(struct job_sheet *jobs, int64_t time_ms, struct error *err);
void job_sheet_clear(struct job_sheet *jobs);

/* Sorts by id and time, drops repeats, and joins readings between which nothing happened. */
void job_sheet_settle(struct job_sheet *jobs);

/* These two need a settled sheet. The last census before `time_ms`, or 0; and whether one of the
 * readings is of that id and covers that reading's time. */
int64_t job_sheet_census_before(const struct job_sheet *jobs, int64_t time_ms);
bool job_sheet_covers(const struct job_sheet *jobs, const struct job_reading *reading);

/* Fills in the times and data of `sheet` from a settled one. Free the result, which holds the
 * data. */
void *job_sheet_encode(const struct job_sheet *jobs, struct sheet *sheet, struct error *err);

/* Appends to `jobs`. */
int job_sheet_decode(struct job_sheet *jobs, const struct sheet *sheet, struct error *err);
