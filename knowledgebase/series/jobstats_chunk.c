/* Keeps a chunk of job readings in order. */
#include "knowledgebase/series/jobstats_chunk.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/order.h"

struct job_reading job_reading_of(const struct job_sample *sample)
{
    struct job_reading reading = {
        .first_ms = sample->time_ms,
        .last_ms = sample->time_ms,
        .active_ms = sample->active_ms,
        .made_ms = sample->made_ms,
        .read_bytes = sample->read_bytes,
        .write_bytes = sample->write_bytes,
        .requests = sample->requests,
    };

    memcpy(reading.operations, sample->operations, sizeof reading.operations);
    return reading;
}

/* Not ARRAY_RESERVE: zeroing the spare half would make all of it resident. */
static int grow(struct jobstats_chunk *jobs, struct error *err)
{
    size_t capacity = 2 * jobs->capacity + 4;
    struct job_reading *readings = reallocarray(jobs->readings, capacity, sizeof *readings);

    if (!readings)
        return error_no_memory(err);
    jobs->readings = readings;
    jobs->capacity = capacity;
    return 0;
}

int jobstats_chunk_add(struct jobstats_chunk *jobs, const struct job_reading *reading,
                       struct error *err)
{
    if (jobs->count == jobs->capacity && grow(jobs, err) < 0)
        return -1;
    jobs->readings[jobs->count++] = *reading;
    return 0;
}

int jobstats_chunk_add_census(struct jobstats_chunk *jobs, int64_t time_ms, struct error *err)
{
    if (ARRAY_RESERVE(jobs->censuses_ms, jobs->census_capacity, jobs->census_count + 1) < 0)
        return error_no_memory(err);
    jobs->censuses_ms[jobs->census_count++] = time_ms;
    return 0;
}

void jobstats_chunk_clear(struct jobstats_chunk *jobs)
{
    free(jobs->readings);
    free(jobs->censuses_ms);
    *jobs = (struct jobstats_chunk){0};
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Of readings at one instant the fullest comes first, whatever the order of the imports. */
static int compare_readings(const void *left, const void *right)
{
    const struct job_reading *a = left;
    const struct job_reading *b = right;
    int order = strcmp(a->id, b->id);

    if (order == 0)
        order = COMPARE(a->first_ms, b->first_ms);
    if (order == 0)
        order = COMPARE(b->write_bytes, a->write_bytes);
    if (order == 0)
        order = COMPARE(b->read_bytes, a->read_bytes);
    if (order == 0)
        order = COMPARE(b->requests, a->requests);
    return order ? order : memcmp(b->operations, a->operations, sizeof a->operations);
}

int64_t jobstats_chunk_census_before(const struct jobstats_chunk *jobs, int64_t time_ms)
{
    size_t low = LOWER_BOUND(i, jobs->census_count, jobs->censuses_ms[i] < time_ms);

    return low ? jobs->censuses_ms[low - 1] : 0;
}

static int compare_to_span(const void *key, const void *item)
{
    const struct job_reading *wanted = key;
    const struct job_reading *reading = item;
    int order = strcmp(wanted->id, reading->id);

    return order ? order
                 : (wanted->last_ms > reading->last_ms) - (wanted->last_ms < reading->first_ms);
}

bool jobstats_chunk_covers(const struct jobstats_chunk *jobs, const struct job_reading *reading)
{
    return jobs->count > 0 &&
           bsearch(reading, jobs->readings, jobs->count, sizeof *reading, compare_to_span);
}

static bool is_unchanged(const struct job_reading *a, const struct job_reading *b)
{
    return a->read_bytes == b->read_bytes && a->write_bytes == b->write_bytes &&
           a->requests == b->requests && a->active_ms == b->active_ms && a->made_ms == b->made_ms;
}

/* True if `next` adds nothing but time to `kept`, or contradicts it. */
static bool extend(const struct jobstats_chunk *jobs, struct job_reading *kept,
                   const struct job_reading *next)
{
    if (strcmp(kept->id, next->id) != 0)
        return false;
    if (!is_unchanged(kept, next))
        return next->first_ms <= kept->last_ms;
    if (jobstats_chunk_census_before(jobs, next->first_ms) > kept->last_ms)
        return false;
    if (next->last_ms > kept->last_ms)
        kept->last_ms = next->last_ms;
    return true;
}

static size_t sorted_count(const struct job_reading *readings, size_t count)
{
    size_t sorted = count > 0;

    while (sorted < count && compare_readings(&readings[sorted - 1], &readings[sorted]) <= 0)
        sorted++;
    return sorted;
}

/* One decoded chunk after another is the usual case, and needs only a merge. */
static void sort_readings(struct job_reading *readings, size_t count)
{
    size_t left = sorted_count(readings, count), right = count - left;
    struct job_reading *later;

    if (right == 0)
        return;
    if (sorted_count(readings + left, right) < right || !(later = malloc(right * sizeof *later))) {
        qsort(readings, count, sizeof *readings, compare_readings);
        return;
    }
    memcpy(later, readings + left, right * sizeof *later);
    while (right > 0)
        readings[--count] = left > 0 && compare_readings(&readings[left - 1], &later[right - 1]) > 0
                                ? readings[--left]
                                : later[--right];
    free(later);
}

void jobstats_chunk_normalize(struct jobstats_chunk *jobs)
{
    size_t kept = 0;

    if (jobs->census_count > 1)
        qsort(jobs->censuses_ms, jobs->census_count, sizeof(int64_t), compare_times);
    for (size_t i = 0; i < jobs->census_count; i++)
        if (kept == 0 || jobs->censuses_ms[i] != jobs->censuses_ms[kept - 1])
            jobs->censuses_ms[kept++] = jobs->censuses_ms[i];
    jobs->census_count = kept;

    sort_readings(jobs->readings, jobs->count);
    kept = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (kept == 0 || !extend(jobs, &jobs->readings[kept - 1], &jobs->readings[i]))
            jobs->readings[kept++] = jobs->readings[i];
    jobs->count = kept;
}

/* Narrows a reading to the side of the range on which it starts, or else ends. False if none. */
static bool clip(const struct jobstats_chunk *jobs, struct job_reading *reading, int64_t from_ms,
                 int64_t to_ms)
{
    if (reading->first_ms < from_ms) {
        int64_t census_ms = jobstats_chunk_census_before(jobs, from_ms);

        /* One that stayed the same throughout the range still did. */
        if (reading->last_ms < to_ms)
            reading->last_ms = census_ms > reading->first_ms ? census_ms : reading->first_ms;
        return true;
    }
    reading->first_ms = reading->last_ms;
    for (size_t i = jobs->census_count; i-- > 0 && jobs->censuses_ms[i] >= to_ms;)
        if (jobs->censuses_ms[i] < reading->first_ms)
            reading->first_ms = jobs->censuses_ms[i];
    return reading->last_ms >= to_ms;
}

size_t jobstats_chunk_remove(struct jobstats_chunk *jobs, int64_t from_ms, int64_t to_ms)
{
    size_t kept = 0, touched = 0;

    for (size_t i = 0; i < jobs->count; i++) {
        struct job_reading reading = jobs->readings[i];
        bool inside = reading.last_ms >= from_ms && reading.first_ms < to_ms;

        touched += inside;
        if (!inside || clip(jobs, &reading, from_ms, to_ms))
            jobs->readings[kept++] = reading;
    }
    jobs->count = kept;
    kept = 0;
    for (size_t i = 0; i < jobs->census_count; i++)
        if (jobs->censuses_ms[i] < from_ms || jobs->censuses_ms[i] >= to_ms)
            jobs->censuses_ms[kept++] = jobs->censuses_ms[i];
    jobs->census_count = kept;
    return touched;
}
