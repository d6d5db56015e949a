/* Gathers job_stats and target stats into chunks, stages them, and merges them into the stored
 * ones. */
#include "knowledgebase/import/import_chunks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/order.h"
#include "common/text.h"
#include "knowledgebase/series/chunk_data.h"

#define MAX_BUFFERED_BYTES ((size_t)32 << 20)
#define CHUNK_BYTES 2048 /* with its first allocations */
#define SMALL_CHUNK_BYTES 16384

#define STORED_CHUNKS "FROM sheet WHERE kind = ? AND target = ? AND first_ms BETWEEN ? AND ?"

/* A member that is staged or stored, but not both, marks its pool as changed. */
#define CHANGED_POOLS                                                                     \
    "SELECT count(DISTINCT filesystem || '.' || pool) FROM (SELECT filesystem, pool FROM" \
    " (SELECT * FROM staged_pool WHERE target != '' UNION ALL SELECT * FROM pool_member"  \
    "  WHERE (filesystem, pool) IN (SELECT filesystem, pool FROM staged_pool))"           \
    " GROUP BY filesystem, pool, target HAVING count(*) = 1)"

struct pending_chunk {
    int64_t period_ms;
    struct chunk_data data;
};

static int reset_tables(struct kb *kb, struct error *err)
{
    return db_script(kb,
                     "PRAGMA temp.journal_mode = MEMORY;"
                     "CREATE TEMP TABLE IF NOT EXISTS staged_sheet AS SELECT * FROM sheet LIMIT 0;"
                     "CREATE TEMP TABLE IF NOT EXISTS staged_pool (filesystem, pool, target,"
                     " PRIMARY KEY (filesystem, pool, target)) WITHOUT ROWID;"
                     "DELETE FROM staged_sheet; DELETE FROM staged_pool",
                     err);
}

static int use_tables(struct import_chunks *chunks, struct error *err)
{
    if (!chunks->staged && reset_tables(chunks->kb, err) < 0)
        return -1;
    chunks->staged = true;
    return 0;
}

static void drop_chunks(struct import_chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++) {
        chunk_data_clear(&chunks->pending[i]->data);
        free(chunks->pending[i]);
    }
    chunks->count = 0;
    chunks->buffered_bytes = 0;
}

int import_chunks_stage(struct import_chunks *chunks, struct error *err)
{
    int status = 0;

    if (chunks->count == 0)
        return 0;
    if (use_tables(chunks, err) < 0 || db_script(chunks->kb, "BEGIN", err) < 0)
        return -1;
    for (size_t i = 0; i < chunks->count && status == 0; i++) {
        chunk_data_normalize(&chunks->pending[i]->data);
        status = chunk_data_save(chunks->kb, &chunks->pending[i]->data, chunk_stage, err);
    }
    drop_chunks(chunks);
    return db_end(chunks->kb, status, err);
}

void import_chunks_release(struct import_chunks *chunks)
{
    drop_chunks(chunks);
    free(chunks->pending);
    if (chunks->staged)
        reset_tables(chunks->kb, NULL);
}

static int compare_place(const struct pending_chunk *pending, const struct chunk *place)
{
    if (pending->period_ms != place->first_ms)
        return pending->period_ms < place->first_ms ? -1 : 1;
    if (pending->data.kind != place->kind)
        return pending->data.kind < place->kind ? -1 : 1;
    return strcmp(pending->data.target, place->target);
}

static struct pending_chunk *insert_chunk(struct import_chunks *chunks, size_t at,
                                          const struct chunk *place)
{
    struct pending_chunk *pending = calloc(1, sizeof *pending);

    if (!pending || array_reserve(&chunks->pending, &chunks->capacity, chunks->count + 1,
                                  sizeof(struct pending_chunk *)) < 0) {
        free(pending);
        return NULL;
    }
    pending->data = chunk_data_like(place);
    pending->period_ms = place->first_ms;
    memmove(&chunks->pending[at + 1], &chunks->pending[at],
            (chunks->count++ - at) * sizeof(struct pending_chunk *));
    chunks->buffered_bytes += CHUNK_BYTES;
    return chunks->pending[at] = pending;
}

/* Sets *pending to the one for that place. The caller must add to it. */
static int find_chunk(struct import_chunks *chunks, enum chunk_kind kind, const char *target,
                      int64_t time_ms, struct pending_chunk **pending, struct error *err)
{
    struct chunk place = {kind, target, .first_ms = chunk_period_ms(kind, time_ms)};
    size_t at;

    if (time_ms <= 0 || time_ms >= SAMPLE_TIME_LIMIT_MS)
        return error_set(err, "the time is not within the years 1970 to 9999");
    if (!*target || strlen(target) >= TARGET_NAME_SIZE)
        return error_set(err, "\"%.80s\" is not a target's name", target);
    if (chunks->buffered_bytes > MAX_BUFFERED_BYTES && import_chunks_stage(chunks, err) < 0)
        return -1;
    at = LOWER_BOUND(i, chunks->count, compare_place(chunks->pending[i], &place) < 0);
    if (at < chunks->count && compare_place(chunks->pending[at], &place) == 0)
        *pending = chunks->pending[at];
    else
        *pending = insert_chunk(chunks, at, &place);
    return *pending ? 0 : error_no_memory(err);
}

/* An id longer than Lustre's own limit ends in a hash, and so stays distinct. */
static void copy_id(char to[JOB_ID_SIZE], const char *id)
{
    if (!text_copy(to, JOB_ID_SIZE, id))
        snprintf(to + JOB_ID_SIZE - 10, 10, "~%08x", (uint32_t)hash_text(HASH_START, id));
}

int import_chunks_add_job(struct import_chunks *chunks, const struct job_sample *sample,
                          struct error *err)
{
    struct job_reading reading = job_reading_of(sample);
    struct pending_chunk *pending;

    /* Such an entry says no more than its absence from the census. */
    if (sample->read_bytes == 0 && sample->write_bytes == 0 &&
        (!sample->of_mdt || sample->requests == 0))
        return 0;
    if (find_chunk(chunks, sample->of_mdt ? CHUNK_MDT_JOBS : CHUNK_JOBS, sample->target,
                   sample->time_ms, &pending, err) < 0)
        return -1;
    copy_id(reading.id, sample->jobid);
    chunks->buffered_bytes += sizeof reading;
    return jobstats_chunk_add(&pending->data.jobs, &reading, err);
}

int import_chunks_add_census(struct import_chunks *chunks, const struct job_census *census,
                             struct error *err)
{
    struct pending_chunk *pending;

    if (find_chunk(chunks, census->of_mdt ? CHUNK_MDT_JOBS : CHUNK_JOBS, census->target,
                   census->time_ms, &pending, err) < 0)
        return -1;
    chunks->buffered_bytes += sizeof census->time_ms;
    return jobstats_chunk_add_census(&pending->data.jobs, census->time_ms, err);
}

int import_chunks_add_sample(struct import_chunks *chunks, const struct counter_sample *counters,
                             struct error *err)
{
    struct sample sample = {counters->time_ms, counters->values[0], counters->values[1],
                            counters->cleared_ms};
    struct pending_chunk *pending;
    struct samples *stats;

    if (sample.time_ms == 0)
        return 0; /* history has no place for it */
    if (find_chunk(chunks, (enum chunk_kind)counters->kind, counters->target, sample.time_ms,
                   &pending, err) < 0)
        return -1;
    stats = &pending->data.stats;
    if (stats->count > 0) {
        int64_t last_ms = stats->items[stats->count - 1].time_ms;

        if (last_ms <= sample.time_ms &&
            last_ms / CHUNK_STATS_STEP_MS == sample.time_ms / CHUNK_STATS_STEP_MS)
            return 0;
    }
    if (samples_reserve(stats, 1, err) < 0)
        return -1;
    stats->items[stats->count++] = sample;
    chunks->buffered_bytes += sizeof sample;
    return 0;
}

/* A member without a name stands for the pool itself, which may have become empty. */
int import_chunks_add_pool(struct import_chunks *chunks, const struct pool_record *pool,
                           struct error *err)
{
    if (use_tables(chunks, err) < 0 ||
        db_run(chunks->kb, err, "DELETE FROM staged_pool WHERE filesystem = ? AND pool = ?", "ss",
               pool->filesystem, pool->name) < 0)
        return -1;
    for (size_t i = 0; i <= pool->count; i++)
        if (db_run(chunks->kb, err, "REPLACE INTO staged_pool VALUES (?, ?, ?)", "sss",
                   pool->filesystem, pool->name, i < pool->count ? pool->targets[i] : "") < 0)
            return -1;
    return 0;
}

/* Where the stored chunks start that `part` is merged with. The one before it is among them while
 * it is not much larger, so an idle entry is stored once, yet no flush encodes much more than it
 * brings: a large target's ten minutes are millions of readings. */
static int merge_from_ms(struct kb *kb, const struct chunk *part, int64_t *from_ms,
                         struct error *err)
{
    *from_ms = part->first_ms;
    return db_integer(
        kb,
        db_query(kb, err,
                 "SELECT CASE WHEN last_ms >= ?4 OR length(data) <= max(?5, ?6) THEN first_ms END"
                 " FROM sheet WHERE kind = ?1 AND target = ?2 AND first_ms BETWEEN ?3 AND ?4"
                 " ORDER BY first_ms DESC LIMIT 1",
                 "isiiii", (int64_t)part->kind, part->target,
                 chunk_period_ms(part->kind, part->first_ms), part->first_ms,
                 (int64_t)SMALL_CHUNK_BYTES, 2 * (int64_t)part->size),
        from_ms, err);
}

/* Moves those chunks out of the table, into `pending`. */
static int take_stored(struct kb *kb, struct chunk_data *pending, const struct chunk *part,
                       struct error *err)
{
    int64_t from_ms = chunk_period_ms(part->kind, part->first_ms), to_ms = from_ms + HOUR_MS - 1;
    sqlite3_stmt *row;
    int status;

    if (chunk_has_jobs(part->kind)) {
        to_ms = part->last_ms;
        if (merge_from_ms(kb, part, &from_ms, err) < 0)
            return -1;
    }
    row = db_query(kb, err, "SELECT * " STORED_CHUNKS, "isii", (int64_t)part->kind, part->target,
                   from_ms, to_ms);
    while ((status = db_row(kb, row, err)) > 0) {
        struct chunk chunk = chunk_of(row);

        if ((status = chunk_data_decode(kb, pending, &chunk, err)) < 0)
            break;
    }
    sqlite3_reset(row);
    if (status < 0)
        return -1;
    chunk_data_normalize(pending);
    return db_run(kb, err, "DELETE " STORED_CHUNKS, "isii", (int64_t)part->kind, part->target,
                  from_ms, to_ms);
}

static int merge(struct kb *kb, struct chunk_data *pending, const struct chunk *part,
                 struct kb_import_counts *counts, struct error *err)
{
    if (take_stored(kb, pending, part, err) < 0)
        return -1;

    struct jobstats_chunk known = {.count = pending->jobs.count};
    size_t known_stats = pending->stats.count;

    if (chunk_data_decode(kb, pending, part, err) < 0)
        return -1;
    known.readings = pending->jobs.readings;
    for (size_t i = known.count; i < pending->jobs.count; i++)
        counts->new_job_samples += !jobstats_chunk_covers(&known, &pending->jobs.readings[i]);
    chunk_data_normalize(pending);
    counts->new_stats += pending->stats.count - known_stats;
    return chunk_data_save(kb, pending, chunk_store, err);
}

int import_chunks_publish(struct import_chunks *chunks, struct kb_import_counts *counts,
                          struct error *err)
{
    int64_t changed = 0;
    sqlite3_stmt *row;
    int status;

    if (!chunks->staged)
        return 0;
    row = db_query_once(chunks->kb, err, "SELECT * FROM staged_sheet", "");
    while ((status = db_row(chunks->kb, row, err)) > 0) {
        struct chunk part = chunk_of(row);
        struct chunk_data pending = chunk_data_like(&part);

        status = merge(chunks->kb, &pending, &part, counts, err);
        chunk_data_clear(&pending);
        if (status < 0)
            break;
    }
    sqlite3_finalize(row);
    if (status < 0)
        return -1;
    if (db_integer(chunks->kb, db_query(chunks->kb, err, CHANGED_POOLS, ""), &changed, err) < 0)
        return -1;
    counts->new_stats += (size_t)changed;
    return db_script(chunks->kb,
                     "DELETE FROM pool_member WHERE (filesystem, pool) IN"
                     " (SELECT filesystem, pool FROM staged_pool);"
                     "INSERT INTO pool_member SELECT * FROM staged_pool WHERE target != ''",
                     err);
}
