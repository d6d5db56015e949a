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
struct extras_draft {
    enum sheet_kind kind;
    char target[TARGET_NAME_SIZE];
    int64_t slot;
    struct job_sheet jobs;
    struct samples facts;
};

static void clear_draft(struct extras_draft *draft)
{
    job_sheet_clear(&draft->jobs);
    samples_clear(&draft->facts);
}

/* Of a minute's facts the first is kept, so the order of imports does not matter. */
static int settle(struct extras_draft *draft, struct error *err)
{
    struct samples *facts = &draft->facts;
    size_t kept = 0;

    job_sheet_settle(&draft->jobs);
    if (facts->count > 1 && samples_sort(facts, 0, NULL, err) < 0)
        return -1;
    for (size_t i = 0; i < facts->count; i++)
        if (kept == 0 ||
            facts->items[i].time_ms / FACT_STEP_MS != facts->items[kept - 1].time_ms / FACT_STEP_MS)
            facts->items[kept++] = facts->items[i];
    facts->count = kept;
    return 0;
}

typedef int save_fn(struct kb *kb, const struct sheet *sheet, struct error *err);

static int save_draft(struct kb *kb, const struct extras_draft *draft, save_fn *save,
                      struct error *err)
{
    struct sheet sheet = {draft->kind, draft->target, draft->slot, .whole = true};
    const struct samples *facts = &draft->facts;
    void *owned = NULL;
    int status;

    if (draft->kind == SHEET_JOBS) {
        owned = job_sheet_encode(&draft->jobs, &sheet, err);
    } else {
        sheet.first_ms = facts->items[0].time_ms;
        sheet.last_ms = facts->items[facts->count - 1].time_ms;
        sheet.data = block_encode(kb->codec, facts->items, facts->count, &sheet.size, err);
    }
    status = sheet.data ? save(kb, &sheet, err) : -1;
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

static int use_tables(struct extras *extras, struct error *err)
{
    if (!extras->staged && reset_tables(extras->kb, err) < 0)
        return -1;
    extras->staged = true;
    return 0;
}

static void drop_drafts(struct extras *extras)
{
    for (size_t i = 0; i < extras->count; i++) {
        clear_draft(extras->drafts[i]);
        free(extras->drafts[i]);
    }
    extras->count = 0;
    extras->buffered_bytes = 0;
}

int extras_stage(struct extras *extras, struct error *err)
{
    int status = 0;

    if (extras->count == 0)
        return 0;
    if (use_tables(extras, err) < 0 || db_script(extras->kb, "BEGIN", err) < 0)
        return -1;
    for (size_t i = 0; i < extras->count && status == 0; i++) {
        status = settle(extras->drafts[i], err);
        if (status == 0)
            status = save_draft(extras->kb, extras->drafts[i], sheet_stage, err);
    }
    drop_drafts(extras);
    return db_end(extras->kb, status, err);
}

void extras_release(struct extras *extras)
{
    drop_drafts(extras);
    free(extras->drafts);
    if (extras->staged)
        reset_tables(extras->kb, NULL);
}

static int compare_place(const struct extras_draft *draft, const struct sheet *place)
{
    if (draft->slot != place->slot)
        return draft->slot < place->slot ? -1 : 1;
    if (draft->kind != place->kind)
        return draft->kind < place->kind ? -1 : 1;
    return strcmp(draft->target, place->target);
}

static struct extras_draft *insert_draft(struct extras *extras, size_t at,
                                         const struct sheet *place)
{
    struct extras_draft *draft = calloc(1, sizeof *draft);

    if (!draft || array_reserve(&extras->drafts, &extras->capacity, extras->count + 1,
                                sizeof(struct extras_draft *)) < 0) {
        free(draft);
        return NULL;
    }
    draft->kind = place->kind;
    draft->slot = place->slot;
    TEXT_COPY(draft->target, place->target);
    memmove(&extras->drafts[at + 1], &extras->drafts[at],
            (extras->count++ - at) * sizeof(struct extras_draft *));
    extras->buffered_bytes += DRAFT_BYTES;
    return extras->drafts[at] = draft;
}

/* Sets *draft to the one for that place. The caller must add to it. */
static int find_draft(struct extras *extras, enum sheet_kind kind, const char *target,
                      int64_t time_ms, struct extras_draft **draft, struct error *err)
{
    struct sheet place = {kind, target, .slot = sheet_slot(kind, time_ms)};
    size_t low = 0;

    if (time_ms <= 0 || time_ms >= SAMPLE_TIME_LIMIT_MS)
        return error_set(err, "the time is not within the years 1970 to 9999");
    if (!*target || strlen(target) >= TARGET_NAME_SIZE)
        return error_set(err, "\"%.80s\" is not a target's name", target);
    if (extras->buffered_bytes > MAX_BUFFERED_BYTES && extras_stage(extras, err) < 0)
        return -1;
    for (size_t high = extras->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_place(extras->drafts[middle], &place);

        *draft = extras->drafts[middle];
        if (order == 0)
            return 0;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *draft = insert_draft(extras, low, &place);
    return *draft ? 0 : error_no_memory(err);
}

/* An id longer than Lustre's own limit ends in a hash, and so stays distinct. */
static void copy_id(char to[JOB_ID_SIZE], const char *id)
{
    if (!text_copy(to, JOB_ID_SIZE, id))
        snprintf(to + JOB_ID_SIZE - 10, 10, "~%08x", (uint32_t)hash_text(HASH_START, id));
}

int extras_add_job(struct extras *extras, const struct job_sample *sample, struct error *err)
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
    struct extras_draft *draft;

    /* An entry without bytes says no more than its absence from the census. */
    if (sample->read_bytes == 0 && sample->write_bytes == 0)
        return 0;
    if (find_draft(extras, SHEET_JOBS, sample->target, sample->time_ms, &draft, err) < 0)
        return -1;
    copy_id(reading.id, sample->jobid);
    extras->buffered_bytes += sizeof reading;
    return job_sheet_add(&draft->jobs, &reading, err);
}

int extras_add_census(struct extras *extras, const struct job_census *census, struct error *err)
{
    struct extras_draft *draft;

    if (find_draft(extras, SHEET_JOBS, census->target, census->time_ms, &draft, err) < 0)
        return -1;
    extras->buffered_bytes += sizeof census->time_ms;
    return job_sheet_add_census(&draft->jobs, census->time_ms, err);
}

int extras_add_fact(struct extras *extras, enum sheet_kind kind, const char *target,
                    struct sample sample, struct error *err)
{
    struct extras_draft *draft;
    struct samples *facts;

    if (sample.time_ms == 0)
        return 0; /* history has no place for it */
    if (find_draft(extras, kind, target, sample.time_ms, &draft, err) < 0)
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
    extras->buffered_bytes += sizeof sample;
    return 0;
}

/* A member without a name stands for the pool itself, which may have become empty. */
int extras_add_pool(struct extras *extras, const struct pool_record *pool, struct error *err)
{
    if (use_tables(extras, err) < 0 ||
        db_run(extras->kb, err, "DELETE FROM staged_pool WHERE filesystem = ? AND pool = ?", "ss",
               pool->filesystem, pool->name) < 0)
        return -1;
    for (size_t i = 0; i <= pool->count; i++)
        if (db_run(extras->kb, err, "REPLACE INTO staged_pool VALUES (?, ?, ?)", "sss",
                   pool->filesystem, pool->name, i < pool->count ? pool->targets[i] : "") < 0)
            return -1;
    return 0;
}

static int decode(struct kb *kb, struct extras_draft *draft, const struct sheet *sheet,
                  struct error *err)
{
    int status = sheet->kind == SHEET_JOBS
                     ? job_sheet_decode(&draft->jobs, sheet, err)
                     : block_decode(kb->codec, sheet->data, sheet->size, &draft->facts, err);

    return status < 0 ? sheet_damaged(kb, sheet, err) : 0;
}

static int load(struct kb *kb, struct extras_draft *draft, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err, "SELECT * FROM sheet WHERE kind = ? AND target = ? AND slot = ?", "isi",
                 (int64_t)draft->kind, draft->target, draft->slot);
    int status = db_row(kb, row, err);

    if (status > 0) {
        struct sheet sheet = sheet_of(row);

        status = decode(kb, draft, &sheet, err);
        sqlite3_reset(row);
    }
    return status;
}

static int merge(struct kb *kb, struct extras_draft *draft, const struct sheet *part,
                 struct kb_import_counts *counts, struct error *err)
{
    if (load(kb, draft, err) < 0)
        return -1;

    struct job_sheet known = {.count = draft->jobs.count};
    size_t known_facts = draft->facts.count;

    if (decode(kb, draft, part, err) < 0)
        return -1;
    known.readings = draft->jobs.readings;
    for (size_t i = known.count; i < draft->jobs.count; i++)
        counts->new_job_samples += !job_sheet_covers(&known, &draft->jobs.readings[i]);
    if (settle(draft, err) < 0)
        return -1;
    counts->new_facts += draft->facts.count - known_facts;
    return save_draft(kb, draft, sheet_store, err);
}

int extras_publish(struct extras *extras, struct kb_import_counts *counts, struct error *err)
{
    int64_t changed = 0;
    sqlite3_stmt *row;
    int status;

    if (!extras->staged)
        return 0;
    row = db_query_once(extras->kb, err, "SELECT * FROM staged_sheet", "");
    while ((status = db_row(extras->kb, row, err)) > 0) {
        struct sheet part = sheet_of(row);
        struct extras_draft draft = {.kind = part.kind, .slot = part.slot};

        TEXT_COPY(draft.target, part.target);
        status = merge(extras->kb, &draft, &part, counts, err);
        clear_draft(&draft);
        if (status < 0)
            break;
    }
    sqlite3_finalize(row);
    if (status < 0)
        return -1;
    if (db_integer(extras->kb, db_query(extras->kb, err, CHANGED_POOLS, ""), &changed, err) < 0)
        return -1;
    counts->new_facts += (size_t)changed;
    return db_script(extras->kb,
                     "DELETE FROM pool_member WHERE (filesystem, pool) IN"
                     " (SELECT filesystem, pool FROM staged_pool);"
                     "INSERT INTO pool_member SELECT * FROM staged_pool WHERE target != ''",
                     err);
}
