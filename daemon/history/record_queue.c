/* An entry is a byte for its kind, the record, and then the strings that the record points to. */
#include "daemon/history/record_queue.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/job_sample.h"

union record {
    struct counter_sample counters;
    struct job_sample job;
    struct job_census census;
    struct pool_record pool;
};

static const size_t sizes[] = {
    [QUEUE_COUNTERS] = sizeof(struct counter_sample),
    [QUEUE_JOB_COUNTERS] = sizeof(struct job_sample),
    [QUEUE_CENSUS] = sizeof(struct job_census),
    [QUEUE_POOL] = sizeof(struct pool_record),
};

static const char **first_text(union record *record, enum queue_kind kind)
{
    switch (kind) {
    case QUEUE_COUNTERS:
        return &record->counters.target;
    case QUEUE_JOB_COUNTERS:
        return &record->job.target;
    case QUEUE_CENSUS:
        return &record->census.target;
    default:
        return &record->pool.filesystem;
    }
}

static bool append(struct record_queue *queue, const void *bytes, size_t size)
{
    /* Not ARRAY_RESERVE, which touches, and so takes, the memory that it keeps in reserve. */
    if (queue->size + size > queue->capacity) {
        size_t capacity = 2 * (queue->size + size);
        char *larger = realloc(queue->bytes, capacity);

        if (!larger)
            return false;
        queue->bytes = larger;
        queue->capacity = capacity;
    }
    memcpy(queue->bytes + queue->size, bytes, size);
    queue->size += size;
    return true;
}

static bool append_text(struct record_queue *queue, const char *text)
{
    return append(queue, text, strlen(text) + 1);
}

int record_queue_add(struct record_queue *queue, enum queue_kind kind, const void *record)
{
    size_t before = queue->size;
    union record copy;
    char packed[JOB_SAMPLE_PACKED_MAX];
    size_t size = kind == QUEUE_JOB_COUNTERS ? job_sample_pack(record, packed) : sizes[kind];
    bool added;

    memcpy(&copy, record, sizes[kind]);
    added = append(queue, &(char){(char)kind}, 1) &&
            append(queue, kind == QUEUE_JOB_COUNTERS ? packed : record, size) &&
            append_text(queue, *first_text(&copy, kind));
    if (kind == QUEUE_JOB_COUNTERS)
        added = added && append_text(queue, copy.job.jobid);
    if (kind == QUEUE_POOL) {
        added = added && append_text(queue, copy.pool.name);
        for (size_t i = 0; i < copy.pool.count; i++)
            added = added && append_text(queue, copy.pool.targets[i]);
    }
    queue->size = added ? queue->size : before;
    queue->count += added;
    return added ? 0 : -1;
}

static const char *next_text(const char **at)
{
    const char *text = *at;

    *at += strlen(text) + 1;
    return text;
}

static int replay_pool(struct pool_record *pool, const char **at, const struct record_sink *sink,
                       struct error *err)
{
    const char **targets = calloc(pool->count + 1, sizeof *targets);
    int status;

    if (!targets)
        return error_no_memory(err);
    pool->name = next_text(at);
    for (size_t i = 0; i < pool->count; i++)
        targets[i] = next_text(at);
    pool->targets = targets;
    status = sink->pool ? sink->pool(sink->arg, pool, err) : 0;
    free(targets);
    return status;
}

static int replay_one(const char **at, const struct record_sink *sink, struct error *err)
{
    enum queue_kind kind = (unsigned char)**at;
    union record record;

    if (kind == QUEUE_JOB_COUNTERS) {
        *at += 1 + job_sample_unpack(&record.job, *at + 1);
    } else {
        memcpy(&record, *at + 1, sizes[kind]);
        *at += 1 + sizes[kind];
    }
    *first_text(&record, kind) = next_text(at);
    switch (kind) {
    case QUEUE_COUNTERS:
        return sink->counters ? sink->counters(sink->arg, &record.counters, err) : 0;
    case QUEUE_JOB_COUNTERS:
        record.job.jobid = next_text(at);
        return sink->job_counters ? sink->job_counters(sink->arg, &record.job, err) : 0;
    case QUEUE_CENSUS:
        return sink->job_census ? sink->job_census(sink->arg, &record.census, err) : 0;
    default:
        return replay_pool(&record.pool, at, sink, err);
    }
}

int record_queue_replay(const struct record_queue *queue, const struct record_sink *sink,
                        struct error *err)
{
    const char *at = queue->bytes;

    for (size_t i = 0; i < queue->count; i++)
        if (replay_one(&at, sink, err) < 0)
            return -1;
    return 0;
}
