/* Stores and finds chunks. */
#include "knowledgebase/series/chunk.h"

#include <string.h>

#include "common/text.h"

/* Short, because a live source rewrites the current chunk at each flush. */
#define JOB_PERIOD_MS INT64_C(600000)
#define LOOK_BACK_MS (24 * HOUR_MS)
#define VALUES " VALUES (?, ?, ?, ?, ?, ?, ?)"

bool chunk_has_jobs(enum chunk_kind kind)
{
    return kind == CHUNK_JOBS || kind == CHUNK_MDT_JOBS;
}

int64_t chunk_period_ms(enum chunk_kind kind, int64_t time_ms)
{
    return time_ms - time_ms % (chunk_has_jobs(kind) ? JOB_PERIOD_MS : HOUR_MS);
}

struct chunk chunk_of(sqlite3_stmt *row)
{
    struct chunk chunk = {
        .kind = (enum chunk_kind)sqlite3_column_int(row, 0),
        .target = db_text(row, 1),
        .first_ms = sqlite3_column_int64(row, 3),
        .last_ms = sqlite3_column_int64(row, 4),
        .whole = sqlite3_column_int(row, 5),
        .data = sqlite3_column_blob(row, 6),
    };

    chunk.size = (size_t)sqlite3_column_bytes(row, 6);
    return chunk;
}

/* The column `slot` only has to tell a target's chunks apart. */
static int insert(struct kb *kb, const char *sql, const struct chunk *chunk, struct error *err)
{
    return db_run(kb, err, sql, "isiiiib", (int64_t)chunk->kind, chunk->target, chunk->first_ms,
                  chunk->first_ms, chunk->last_ms, (int64_t)chunk->whole, chunk->data, chunk->size);
}

int chunk_store(struct kb *kb, const struct chunk *chunk, struct error *err)
{
    return insert(kb, "INSERT INTO sheet" VALUES, chunk, err);
}

int chunk_stage(struct kb *kb, const struct chunk *chunk, struct error *err)
{
    return insert(kb, "INSERT INTO staged_sheet" VALUES, chunk, err);
}

bool chunk_in_range(const struct kb_traffic_filter *filter, int64_t start_ms, int64_t end_ms)
{
    return (end_ms > filter->from_ms || start_ms >= filter->from_ms) &&
           (!filter->to_ms || start_ms < filter->to_ms);
}

bool chunk_target_is_selected(const struct kb_traffic_filter *filter, const char *name)
{
    struct target_name target;

    if (filter->target && strcmp(filter->target, name) != 0)
        return false;
    return !filter->filesystem ||
           ((target_parse_mdt(&target, name) || target_parse(&target, name)) &&
            strcmp(target.filesystem, filter->filesystem) == 0);
}

/* Replaces `name` by the next target's. Returns 1, 0 after the last, or -1. */
static int next_target(struct kb *kb, enum chunk_kind kind, char name[TARGET_NAME_SIZE],
                       struct error *err)
{
    char previous[TARGET_NAME_SIZE];
    sqlite3_stmt *row;
    int found;

    TEXT_COPY(previous, name);
    row = db_query(kb, err,
                   "SELECT target FROM sheet WHERE kind = ? AND target > ? ORDER BY target LIMIT 1",
                   "is", (int64_t)kind, previous);
    found = db_row(kb, row, err);
    if (found > 0 && !text_copy(name, TARGET_NAME_SIZE, db_text(row, 0)))
        found = error_set(err, "%s: a target's name is too long", kb->path.text);
    sqlite3_reset(row);
    return found;
}

static sqlite3_stmt *select_chunks(struct kb *kb, enum chunk_kind kind, const char *target,
                                   const struct kb_traffic_filter *filter, struct error *err)
{
    return db_query_once(
        kb, err,
        "SELECT * FROM sheet WHERE kind = ?1 AND target = ?2 AND first_ms BETWEEN"
        " ifnull((SELECT first_ms FROM sheet WHERE kind = ?1 AND target = ?2 AND first_ms < ?3"
        "  AND last_ms < ?3 AND whole ORDER BY first_ms DESC LIMIT 1), ?4) AND"
        " ifnull((SELECT min(first_ms) FROM sheet WHERE kind = ?1 AND target = ?2"
        "  AND first_ms > ?5), ?5) ORDER BY first_ms",
        "isiii", (int64_t)kind, target, filter->from_ms, filter->from_ms - LOOK_BACK_MS,
        filter->to_ms ? filter->to_ms : SAMPLE_TIME_LIMIT_MS);
}

static int visit_rows(struct kb *kb, sqlite3_stmt *row, chunk_fn *visit, void *arg,
                      struct error *err)
{
    int status;

    for (bool first = true; (status = db_row(kb, row, err)) > 0; first = false) {
        struct chunk chunk = chunk_of(row);

        if ((status = visit(arg, &chunk, first, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

int chunk_each(struct kb *kb, enum chunk_kind kind, const struct kb_traffic_filter *filter,
               chunk_fn *visit, void *arg, struct error *err)
{
    char target[TARGET_NAME_SIZE] = "";
    int status = 0;

    if (kb_view_begin(kb, err) < 0)
        return -1;
    while (status == 0 && (status = next_target(kb, kind, target, err)) > 0)
        status = chunk_target_is_selected(filter, target)
                     ? visit_rows(kb, select_chunks(kb, kind, target, filter, err), visit, arg, err)
                     : 0;
    kb_view_end(kb);
    return status;
}
