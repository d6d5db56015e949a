/* Reads service times, metadata operations, space and pools. */
#include "knowledgebase/target_stats.h"

#include "knowledgebase/series/chunk.h"

struct stats_walk {
    struct kb *kb;
    const struct kb_traffic_filter *filter;
    kb_service_fn *visit_interval; /* one of these two */
    kb_space_fn *visit_space;
    void *arg;
    struct samples samples; /* between chunks: the last one */
};

static int visit_interval(struct stats_walk *walk, const char *target, const struct sample *to,
                          struct error *err)
{
    const struct sample *from = to - 1;
    struct service_interval interval = {target, from->time_ms, to->time_ms,
                                        to->read_bytes - from->read_bytes,
                                        to->write_bytes - from->write_bytes};

    if (to->read_bytes < from->read_bytes || to->write_bytes < from->write_bytes ||
        to->cleared_ms > from->time_ms || to->time_ms - from->time_ms > walk->kb->max_gap_ms ||
        !chunk_in_range(walk->filter, from->time_ms, to->time_ms))
        return 0;
    return walk->visit_interval(walk->arg, &interval, err);
}

static int visit_space(struct stats_walk *walk, const char *target, const struct sample *sample,
                       struct error *err)
{
    struct counter_sample space = {COUNTER_SPACE, target, sample->time_ms,
                                   .values = {sample->read_bytes, sample->write_bytes}};

    if (!chunk_in_range(walk->filter, sample->time_ms, sample->time_ms))
        return 0;
    return walk->visit_space(walk->arg, &space, err);
}

static int walk_chunk(void *arg, const struct chunk *chunk, bool first, struct error *err)
{
    struct stats_walk *walk = arg;
    struct samples *samples = &walk->samples;
    int status = 0;

    if (first || walk->visit_space)
        samples->count = 0;
    if (block_decode(walk->kb->codec, chunk->data, chunk->size, samples, err) < 0)
        return chunk_damaged(walk->kb, chunk, err);
    for (size_t i = 0; i < samples->count && status == 0; i++) {
        if (walk->visit_space)
            status = visit_space(walk, chunk->target, &samples->items[i], err);
        else if (i > 0)
            status = visit_interval(walk, chunk->target, &samples->items[i], err);
    }
    samples->items[0] = samples->items[samples->count - 1];
    samples->count = 1;
    return status;
}

static int walk_chunks(struct stats_walk walk, enum chunk_kind kind, struct error *err)
{
    int status = chunk_each(walk.kb, kind, walk.filter, walk_chunk, &walk, err);

    samples_clear(&walk.samples);
    return status;
}

int kb_service_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_service_fn *visit,
                    void *arg, struct error *err)
{
    return walk_chunks((struct stats_walk){kb, filter, .visit_interval = visit, .arg = arg},
                       CHUNK_SERVICE, err);
}

int kb_metadata_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_service_fn *visit,
                     void *arg, struct error *err)
{
    return walk_chunks((struct stats_walk){kb, filter, .visit_interval = visit, .arg = arg},
                       CHUNK_METADATA, err);
}

int kb_space_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_space_fn *visit,
                  void *arg, struct error *err)
{
    return walk_chunks((struct stats_walk){kb, filter, .visit_space = visit, .arg = arg},
                       CHUNK_SPACE, err);
}

int kb_pools_each(struct kb *kb, kb_pool_fn *visit, void *arg, struct error *err)
{
    sqlite3_stmt *row = db_query_once(kb, err, "SELECT * FROM pool_member ORDER BY 1, 2, 3", "");
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct pool_member member = {db_text(row, 0), db_text(row, 1), db_text(row, 2)};

        if ((status = visit(arg, &member, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}
