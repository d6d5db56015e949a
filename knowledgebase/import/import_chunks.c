/* Gathers job_stats and facts into sheets, stages them, and merges them into the stored ones. */
#include "knowledgebase/import/import_chunks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "knowledgebase/series/jobstats_chunk.h"

#define MAX_BUFFERED_BYTES ((size_t)12 << 20)
#define DRAFT_BYTES 2048 /* with its first allocations */
#define FACT_STEP_MS 60000

/* A member that is staged or stored, but not both, marks its pool as changed. */
#define CHANGED_POOLS                                                                     \
    "SELECT count(DISTINCT filesystem || '.' || pool) FROM (SELECT filesystem, pool FROM" \
    " (SELECT * FROM staged_pool WHERE target != '' UNION ALL SELECT * FROM pool_member"  \
    "  WHERE (filesystem, pool) IN (SELECT filesystem, pool FROM staged_pool))"           \
    " GROUP BY filesystem, pool, target HAVING count(*) = 1)"

/* A sheet in memory. It uses `jobs` or `facts`, by its kind. */
struct import_chunks_draft {
    enum chunk_kind kind;
    char target[TARGET_NAME_SIZE];
    int64_t slot;
    struct jobstats_chunk jobs;
    struct samples facts;
};

static void clear_draft(struct import_chunks_draft *draft)
{
    jobstats_chunk_clear(&draft->jobs);
    samples_clear(&draft->facts);
}

/* Of a minute's facts the first is kept, so the order of imports does not matter. */
static int settle(struct import_chunks_draft *draft, struct error *err)
{
    struct samples *facts = &draft->facts;
    size_t kept = 0;

    jobstats_chunk_settle(&draft->jobs);
    if (facts->count > 1 && samples_sort(facts, 0, NULL, err) < 0)
        return -1;
    for (size_t i = 0; i < facts->count; i++)
        if (kept == 0 ||
            facts->items[i].time_ms / FACT_STEP_MS != facts->items[kept - 1].time_ms / FACT_STEP_MS)
            facts->items[kept++] = facts->items[i];
    facts->count = kept;
    return 0;
}

typedef int save_fn(struct kb *kb, const struct chunk *chunk, struct error *err);

static int save_draft(struct kb *kb, const struct import_chunks_draft *draft, save_fn *save,
                      struct error *err)
{
    struct chunk chunk = {draft->kind, draft->target, draft->slot, .whole = true};
    const struct samples *facts = &draft->facts;
    void *owned = NULL;
    int status;

    if (draft->kind == CHUNK_JOBS) {
        owned = jobstats_chunk_encode(&draft->jobs, &chunk, err);
    } else {
        chunk.first_ms = facts->items[0].time_ms;
        chunk.last_ms = facts->items[facts->count - 1].time_ms;
        chunk.data = block_encode(kb->codec, facts->items, facts->count, &chunk.size, err);
    }
    status = chunk.data ? save(kb, &chunk, err) : -1;
    free(owned);
    return status;
}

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

static void drop_drafts(struct import_chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++) {
        clear_draft(chunks->drafts[i]);
        free(chunks->drafts[i]);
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
        status = settle(chunks->drafts[i], err);
        if (status == 0)
            status = save_draft(chunks->kb, chunks->drafts[i], chunk_stage, err);
    }
    drop_drafts(chunks);
    return db_end(chunks->kb, status, err);
}

void import_chunks_release(struct import_chunks *chunks)
{
    drop_drafts(chunks);
    free(chunks->drafts);
    if (chunks->staged)
        reset_tables(chunks->kb, NULL);
}

static int compare_place(const struct import_chunks_draft *draft, const struct chunk *place)
{
    if (draft->slot != place->slot)
        return draft->slot < place->slot ? -1 : 1;
    if (draft->kind != place->kind)
        return draft->kind < place->kind ? -1 : 1;
    return strcmp(draft->target, place->target);
}

static struct import_chunks_draft *insert_draft(struct import_chunks *chunks, size_t at,
                                                const struct chunk *place)
{
    struct import_chunks_draft *draft = calloc(1, sizeof *draft);

    if (!draft || array_reserve(&chunks->drafts, &chunks->capacity, chunks->count + 1,
                                sizeof(struct import_chunks_draft *)) < 0) {
        free(draft);
        return NULL;
    }
    draft->kind = place->kind;
    draft->slot = place->slot;
    TEXT_COPY(draft->target, place->target);
    memmove(&chunks->drafts[at + 1], &chunks->drafts[at],
            (chunks->count++ - at) * sizeof(struct import_chunks_draft *));
    chunks->buffered_bytes += DRAFT_BYTES;
    return chunks->drafts[at] = draft;
}

/* Sets *draft to the one for that place. The caller must add to it. */
static int find_draft(struct import_chunks *chunks, enum chunk_kind kind, const char *target,
                      int64_t time_ms, struct import_chunks_draft **draft, struct error *err)
{
    struct chunk place = {kind, target, .slot = chunk_slot(kind, time_ms)};
    size_t low = 0;

    if (time_ms <= 0 || time_ms >= SAMPLE_TIME_LIMIT_MS)
        return error_set(err, "the time is not within the years 1970 to 9999");
    if (!*target || strlen(target) >= TARGET_NAME_SIZE)
        return error_set(err, "\"%.80s\" is not a target's name", target);
    if (chunks->buffered_bytes > MAX_BUFFERED_BYTES && import_chunks_stage(chunks, err) < 0)
        return -1;
    for (size_t high = chunks->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_place(chunks->drafts[middle], &place);

        *draft = chunks->drafts[middle];
        if (order == 0)
            return 0;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *draft = insert_draft(chunks, low, &place);
    return *draft ? 0 : error_no_memory(err);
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
    struct job_reading reading = {
        .first_ms = sample->time_ms,
        .last_ms = sample->time_ms,
        .active_ms = sample->active_ms,
        .made_ms = sample->made_ms,
        .read_bytes = sample->read_bytes,
        .write_bytes = sample->write_bytes,
        .requests = sample->requests,
    };
    struct import_chunks_draft *draft;

    /* An entry without bytes says no more than its absence from the census. */
    if (sample->read_bytes == 0 && sample->write_bytes == 0)
        return 0;
    if (find_draft(chunks, CHUNK_JOBS, sample->target, sample->time_ms, &draft, err) < 0)
        return -1;
    copy_id(reading.id, sample->jobid);
    chunks->buffered_bytes += sizeof reading;
    return jobstats_chunk_add(&draft->jobs, &reading, err);
}

int import_chunks_add_census(struct import_chunks *chunks, const struct job_census *census,
                             struct error *err)
{
    struct import_chunks_draft *draft;

    if (find_draft(chunks, CHUNK_JOBS, census->target, census->time_ms, &draft, err) < 0)
        return -1;
    chunks->buffered_bytes += sizeof census->time_ms;
    return jobstats_chunk_add_census(&draft->jobs, census->time_ms, err);
}

int import_chunks_add_sample(struct import_chunks *chunks, const struct counter_sample *counters,
                             struct error *err)
{
    struct sample sample = {counters->time_ms, counters->values[0], counters->values[1],
                            counters->cleared_ms};
    struct import_chunks_draft *draft;
    struct samples *facts;

    if (sample.time_ms == 0)
        return 0; /* history has no place for it */
    if (find_draft(chunks, (enum chunk_kind)counters->kind, counters->target, sample.time_ms,
                   &draft, err) < 0)
        return -1;
    facts = &draft->facts;
    if (facts->count > 0) {
        int64_t last_ms = facts->items[facts->count - 1].time_ms;

        if (last_ms <= sample.time_ms && last_ms / FACT_STEP_MS == sample.time_ms / FACT_STEP_MS)
            return 0;
    }
    if (samples_reserve(facts, 1, err) < 0)
        return -1;
    facts->items[facts->count++] = sample;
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

static int decode(struct kb *kb, struct import_chunks_draft *draft, const struct chunk *chunk,
                  struct error *err)
{
    int status = chunk->kind == CHUNK_JOBS
                     ? jobstats_chunk_decode(&draft->jobs, chunk, err)
                     : block_decode(kb->codec, chunk->data, chunk->size, &draft->facts, err);

    return status < 0 ? chunk_damaged(kb, chunk, err) : 0;
}

static int load(struct kb *kb, struct import_chunks_draft *draft, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err, "SELECT * FROM sheet WHERE kind = ? AND target = ? AND slot = ?", "isi",
                 (int64_t)draft->kind, draft->target, draft->slot);
    int status = db_row(kb, row, err);

    if (status > 0) {
        struct chunk chunk = chunk_of(row);

        status = decode(kb, draft, &chunk, err);
        sqlite3_reset(row);
    }
    return status;
}

static int merge(struct kb *kb, struct import_chunks_draft *draft, const struct chunk *part,
                 struct kb_import_counts *counts, struct error *err)
{
    if (load(kb, draft, err) < 0)
        return -1;

    struct jobstats_chunk known = {.count = draft->jobs.count};
    size_t known_facts = draft->facts.count;

    if (decode(kb, draft, part, err) < 0)
        return -1;
    known.readings = draft->jobs.readings;
    for (size_t i = known.count; i < draft->jobs.count; i++)
        counts->new_job_samples += !jobstats_chunk_covers(&known, &draft->jobs.readings[i]);
    if (settle(draft, err) < 0)
        return -1;
    counts->new_facts += draft->facts.count - known_facts;
    return save_draft(kb, draft, chunk_store, err);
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
        struct import_chunks_draft draft = {.kind = part.kind, .slot = part.slot};

        TEXT_COPY(draft.target, part.target);
        status = merge(chunks->kb, &draft, &part, counts, err);
        clear_draft(&draft);
        if (status < 0)
            break;
    }
    sqlite3_finalize(row);
    if (status < 0)
        return -1;
    if (db_integer(chunks->kb, db_query(chunks->kb, err, CHANGED_POOLS, ""), &changed, err) < 0)
        return -1;
    counts->new_facts += (size_t)changed;
    return db_script(chunks->kb,
                     "DELETE FROM pool_member WHERE (filesystem, pool) IN"
                     " (SELECT filesystem, pool FROM staged_pool);"
                     "INSERT INTO pool_member SELECT * FROM staged_pool WHERE target != ''",
                     err);
}
