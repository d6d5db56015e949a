/* Treats job_stats and the other target stats alike. */
#include "knowledgebase/series/chunk_data.h"

#include <stdlib.h>

#include "common/text.h"

struct chunk_data chunk_data_like(const struct chunk *chunk)
{
    struct chunk_data data = {.kind = chunk->kind};

    TEXT_COPY(data.target, chunk->target);
    return data;
}

int chunk_data_decode(struct kb *kb, struct chunk_data *data, const struct chunk *chunk,
                      struct error *err)
{
    int status = chunk_has_jobs(chunk->kind)
                     ? jobstats_chunk_decode(&data->jobs, chunk, err)
                     : block_decode(kb->codec, chunk->data, chunk->size, &data->stats, err);

    return status < 0 ? chunk_damaged(kb, chunk, err) : 0;
}

/* Of two at one instant the larger comes first: the other is from a file that was cut short. */
static int compare_stats(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;

    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->read_bytes != b->read_bytes)
        return a->read_bytes > b->read_bytes ? -1 : 1;
    return (a->write_bytes < b->write_bytes) - (a->write_bytes > b->write_bytes);
}

/* Of a minute's stats the first is kept. */
void chunk_data_normalize(struct chunk_data *data)
{
    struct samples *stats = &data->stats;
    size_t kept = 0;

    jobstats_chunk_normalize(&data->jobs);
    if (stats->count > 1)
        qsort(stats->items, stats->count, sizeof *stats->items, compare_stats);
    for (size_t i = 0; i < stats->count; i++)
        if (kept == 0 || stats->items[i].time_ms / CHUNK_STATS_STEP_MS !=
                             stats->items[kept - 1].time_ms / CHUNK_STATS_STEP_MS)
            stats->items[kept++] = stats->items[i];
    stats->count = kept;
}

size_t chunk_data_remove(struct chunk_data *data, int64_t from_ms, int64_t to_ms)
{
    return samples_remove(&data->stats, from_ms, to_ms) +
           jobstats_chunk_remove(&data->jobs, from_ms, to_ms);
}

int chunk_data_save(struct kb *kb, const struct chunk_data *data, chunk_save_fn *save,
                    struct error *err)
{
    struct chunk chunk = {data->kind, data->target, .whole = true};
    const struct samples *stats = &data->stats;
    void *owned = NULL;
    int status;

    if (stats->count + data->jobs.count + data->jobs.census_count == 0)
        return 0;
    if (chunk_has_jobs(data->kind)) {
        owned = jobstats_chunk_encode(&data->jobs, &chunk, err);
    } else {
        chunk.first_ms = stats->items[0].time_ms;
        chunk.last_ms = stats->items[stats->count - 1].time_ms;
        chunk.data = block_encode(kb->codec, stats->items, stats->count, &chunk.size, err);
    }
    status = chunk.data ? save(kb, &chunk, err) : -1;
    free(owned);
    return status;
}

void chunk_data_clear(struct chunk_data *data)
{
    jobstats_chunk_clear(&data->jobs);
    samples_clear(&data->stats);
}
