/* The encoding of a chunk of job readings, as docs/reference.md lays it out. */
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "knowledgebase/series/jobstats_chunk.h"
#include "knowledgebase/series/varint.h"

#define FIELD_COUNT 7
#define READING_MAX_BYTES (JOB_ID_SIZE + 1 + (FIELD_COUNT + 1 + OPERATION_COUNT) * VARINT_MAX_BYTES)
#define PLAIN_MAX_BYTES (2 * JOBSTATS_CHUNK_MAX_READINGS * READING_MAX_BYTES)

/* The bits of a reading's first byte. */
enum {
    NEW_ID = 1,
    NEW_OPERATIONS = 2, /* after the fields: a bit for each count that differs, then by how much */
};

struct fields {
    uint64_t values[FIELD_COUNT];
};

/* Chosen so that each differs little from the same field of the reading before. */
static struct fields fields_of(const struct job_reading *reading)
{
    uint64_t first_ms = (uint64_t)reading->first_ms;

    return (struct fields){{first_ms, (uint64_t)reading->last_ms - first_ms,
                            (uint64_t)reading->active_ms, (uint64_t)reading->made_ms,
                            reading->read_bytes, reading->write_bytes, reading->requests}};
}

static uint8_t *put_operations(uint8_t *at, const uint64_t *now, const uint64_t *before)
{
    uint64_t changed = 0;

    for (int i = 0; i < OPERATION_COUNT; i++)
        changed |= (uint64_t)(now[i] != before[i]) << i;
    for (at = varint_put(at, changed); changed; changed &= changed - 1) {
        int i = __builtin_ctzll(changed);

        at = varint_put(at, varint_fold(now[i] - before[i]));
    }
    return at;
}

static uint8_t *put_readings(uint8_t *at, const struct jobstats_chunk *jobs)
{
    static const uint64_t none[OPERATION_COUNT];
    struct fields before = {{0}};

    for (size_t i = 0; i < jobs->count; i++) {
        const struct job_reading *reading = &jobs->readings[i];
        struct fields fields = fields_of(reading);
        bool renamed = i == 0 || strcmp(reading->id, reading[-1].id) != 0;
        const uint64_t *operations = i ? reading[-1].operations : none;
        bool counted = memcmp(reading->operations, operations, sizeof none) != 0;

        *at++ = (renamed ? NEW_ID : 0) | (counted ? NEW_OPERATIONS : 0);
        if (renamed)
            at = (uint8_t *)stpcpy((char *)at, reading->id) + 1;
        for (int f = 0; f < FIELD_COUNT; f++)
            at = varint_put(at, varint_fold(fields.values[f] - before.values[f]));
        if (counted)
            at = put_operations(at, reading->operations, operations);
        before = fields;
    }
    return at;
}

static size_t put_plain(uint8_t *plain, const struct jobstats_chunk *jobs)
{
    uint8_t *at = varint_put(plain, jobs->census_count);

    for (size_t i = 0; i < jobs->census_count; i++)
        at = varint_put(at, (uint64_t)(jobs->censuses_ms[i] - (i ? jobs->censuses_ms[i - 1] : 0)));
    return (size_t)(put_readings(at, jobs) - plain);
}

static void describe(const struct jobstats_chunk *jobs, struct chunk *chunk)
{
    chunk->whole = jobs->census_count > 0;
    chunk->first_ms = chunk->whole ? jobs->censuses_ms[0] : INT64_MAX;
    chunk->last_ms = chunk->whole ? jobs->censuses_ms[jobs->census_count - 1] : 0;
    for (size_t i = 0; i < jobs->count; i++) {
        if (jobs->readings[i].first_ms < chunk->first_ms)
            chunk->first_ms = jobs->readings[i].first_ms;
        if (jobs->readings[i].last_ms > chunk->last_ms)
            chunk->last_ms = jobs->readings[i].last_ms;
    }
}

static void *compress(const uint8_t *plain, size_t plain_size, size_t *size)
{
    size_t bound = ZSTD_compressBound(plain_size);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    void *data = context ? malloc(bound) : NULL;

    if (data) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        *size = ZSTD_compress2(context, data, bound, plain, plain_size);
    }
    ZSTD_freeCCtx(context);
    if (data && !ZSTD_isError(*size))
        return data;
    free(data);
    return NULL;
}

void *jobstats_chunk_encode(const struct jobstats_chunk *jobs, struct chunk *chunk,
                            struct error *err)
{
    uint8_t *plain;
    void *data;

    if (jobs->count > JOBSTATS_CHUNK_MAX_READINGS) {
        error_format(err,
                     "the job_stats of %s changed more than the limit of %zu times in ten minutes; "
                     "read them less often",
                     chunk->target, JOBSTATS_CHUNK_MAX_READINGS);
        return NULL;
    }
    plain = malloc((jobs->census_count + 1) * VARINT_MAX_BYTES + jobs->count * READING_MAX_BYTES);
    data = plain ? compress(plain, put_plain(plain, jobs), &chunk->size) : NULL;
    free(plain);
    if (!data)
        error_format(err, "out of memory");
    chunk->data = data;
    describe(jobs, chunk);
    return data;
}

static bool get_id(struct varint_cursor *cursor, char id[JOB_ID_SIZE])
{
    size_t left = (size_t)(cursor->end - cursor->at);
    size_t length = strnlen((const char *)cursor->at, left);

    if (length == left || length >= JOB_ID_SIZE)
        return false;
    memcpy(id, cursor->at, length + 1);
    cursor->at += length + 1;
    return true;
}

static void get_operations(struct varint_cursor *cursor, uint64_t *operations)
{
    uint64_t changed = varint_get(cursor);

    cursor->bad |= changed >> OPERATION_COUNT != 0;
    for (; changed && !cursor->bad; changed &= changed - 1)
        operations[__builtin_ctzll(changed)] += varint_unfold(varint_get(cursor));
}

/* Moves `fields` and `reading` on to the next reading. */
static bool get_reading(struct varint_cursor *cursor, struct fields *fields,
                        struct job_reading *reading)
{
    uint64_t *values = fields->values;
    uint8_t flags = *cursor->at++;

    if ((flags & NEW_ID) && !get_id(cursor, reading->id))
        return false;
    for (int f = 0; f < FIELD_COUNT; f++)
        values[f] += varint_unfold(varint_get(cursor));
    if (flags & NEW_OPERATIONS)
        get_operations(cursor, reading->operations);
    reading->first_ms = (int64_t)values[0];
    reading->last_ms = (int64_t)(values[0] + values[1]);
    reading->active_ms = (int64_t)values[2];
    reading->made_ms = (int64_t)values[3];
    reading->read_bytes = values[4];
    reading->write_bytes = values[5];
    reading->requests = values[6];
    return !cursor->bad;
}

static int get_plain(struct varint_cursor *cursor, struct jobstats_chunk *jobs, struct error *err)
{
    struct job_reading reading = {.id = ""};
    struct fields fields = {{0}};
    uint64_t time_ms = 0;

    for (uint64_t left = varint_get(cursor); left > 0 && !cursor->bad; left--) {
        time_ms += varint_get(cursor);
        if (jobstats_chunk_add_census(jobs, (int64_t)time_ms, err) < 0)
            return -1;
    }
    while (!cursor->bad && cursor->at < cursor->end) {
        cursor->bad = !get_reading(cursor, &fields, &reading);
        if (!cursor->bad && jobstats_chunk_add(jobs, &reading, err) < 0)
            return -1;
    }
    return cursor->bad ? error_set(err, "its job_stats are cut short") : 0;
}

int jobstats_chunk_decode(struct jobstats_chunk *jobs, const struct chunk *chunk, struct error *err)
{
    unsigned long long size = ZSTD_getFrameContentSize(chunk->data, chunk->size);
    uint8_t *plain;
    int status;

    if (size == 0 || size > PLAIN_MAX_BYTES)
        return error_set(err, "its job_stats are damaged");
    plain = malloc(size);
    if (!plain)
        return error_no_memory(err);
    if (ZSTD_decompress(plain, size, chunk->data, chunk->size) == size)
        status = get_plain(&(struct varint_cursor){.at = plain, .end = plain + size}, jobs, err);
    else
        status = error_set(err, "its job_stats are damaged");
    free(plain);
    return status;
}
