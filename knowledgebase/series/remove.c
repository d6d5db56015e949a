/* Rewrites the blocks and chunks that a range touches. */
#include "knowledgebase/series/remove.h"

#include "knowledgebase/series/chunk_data.h"
#include "knowledgebase/series/store.h"

#define TARGET_BLOCKS "FROM block WHERE +target = ?1 AND " BLOCK_IS_PUBLISHED

static int remove_in_hour(struct kb *kb, int64_t target, int64_t hour,
                          struct series_removal *removal, struct error *err)
{
    struct samples samples = {0};
    int status = store_load(kb, store_hour(hour, target), &samples, err);
    size_t removed = samples_remove(&samples, removal->from_ms, removal->to_ms);

    removal->samples += removed;
    if (status == 0 && removed > 0 && !removal->dry_run)
        status = store_rewrite(kb, hour, target, &samples, err);
    samples_clear(&samples);
    return status == 0 && removal->yields ? db_yield(kb, err) : status;
}

/* Both ends become NULL when no sample is left. */
static int narrow_span(struct kb *kb, int64_t target, const struct series_removal *removal,
                       struct error *err)
{
    return db_run(kb, err,
                  "UPDATE target SET"
                  " first_ms = (SELECT first_ms " TARGET_BLOCKS
                  "  AND hour BETWEEN target.first_ms / 3600000 AND target.last_ms / 3600000"
                  "  ORDER BY hour, first_ms LIMIT 1),"
                  " last_ms = (SELECT last_ms " TARGET_BLOCKS
                  "  AND hour BETWEEN target.first_ms / 3600000 AND target.last_ms / 3600000"
                  "  ORDER BY hour DESC, last_ms DESC LIMIT 1)"
                  " WHERE id = ?1 AND (first_ms >= ?2 OR last_ms < ?3)",
                  "iii", target, removal->from_ms, removal->to_ms);
}

int series_remove_blocks(struct kb *kb, int64_t target, struct series_removal *removal,
                         struct error *err)
{
    int64_t hour = removal->from_ms / HOUR_MS - 1;
    int status;

    while ((status = db_integer(kb,
                                db_query(kb, err,
                                         "SELECT min(hour) FROM block WHERE hour > ? AND hour <= ?",
                                         "ii", hour, (removal->to_ms - 1) / HOUR_MS),
                                &hour, err)) > 0)
        if (remove_in_hour(kb, target, hour, removal, err) < 0)
            return -1;
    return status < 0 || removal->dry_run ? status : narrow_span(kb, target, removal, err);
}

/* Takes the next chunk after *after_ms, and moves that past it. Returns 1, 0 at the end, or -1. */
static int remove_in_chunk(struct kb *kb, struct chunk_data *data, const char *target,
                           int64_t *after_ms, struct series_removal *removal, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT *, rowid FROM sheet WHERE kind = ? AND target = ? AND"
                 " first_ms > ? AND first_ms < ? AND last_ms >= ? ORDER BY first_ms",
                 "isiii", (int64_t)data->kind, target, *after_ms, removal->to_ms, removal->from_ms);
    int status = db_row(kb, row, err);

    if (status <= 0)
        return status;

    struct chunk chunk = chunk_of(row);
    int64_t id = sqlite3_column_int64(row, sqlite3_column_count(row) - 1);

    *after_ms = chunk.last_ms;
    *data = chunk_data_like(&chunk);
    status = chunk_data_decode(kb, data, &chunk, err);
    sqlite3_reset(row);
    /* A damaged chunk that is wanted no more must not stand in the way. */
    if (status < 0 && (chunk.first_ms < removal->from_ms || chunk.last_ms >= removal->to_ms))
        return -1;
    if (status < 0)
        chunk_data_clear(data);
    removal->samples += chunk_data_remove(data, removal->from_ms, removal->to_ms);
    if (removal->dry_run)
        return 1;
    if (db_run(kb, err, "DELETE FROM sheet WHERE rowid = ?", "i", id) < 0 ||
        chunk_data_save(kb, data, chunk_store, err) < 0)
        return -1;
    return removal->yields && db_yield(kb, err) < 0 ? -1 : 1;
}

int series_remove_chunks(struct kb *kb, enum chunk_kind kind, const char *target,
                         struct series_removal *removal, struct error *err)
{
    int64_t after_ms = chunk_period_ms(kind, removal->from_ms) - 1;
    struct chunk_data data = {.kind = kind};
    int status;

    /* The caches' fingerprints rely on chunks only growing. */
    if (chunk_has_jobs(kind) && !removal->dry_run &&
        db_script(kb, "DELETE FROM measurement; DELETE FROM hour_cache", err) < 0)
        return -1;
    do {
        status = remove_in_chunk(kb, &data, target, &after_ms, removal, err);
        chunk_data_clear(&data);
    } while (status > 0);
    return status;
}
