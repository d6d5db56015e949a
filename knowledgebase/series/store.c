/* Reads, adds and merges the rows of the block table. */
#include "knowledgebase/series/store.h"

#include <stdlib.h>

#include "common/array.h"

/* Merging a growing hour at every append would encode it again each minute. */
#define MERGE_AT_BLOCKS 16

int store_targets(struct kb *kb, const char *filesystem, const char *name,
                  struct stored_target **targets, size_t *count, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT id, name, first_ms, last_ms FROM target"
                                 " WHERE first_ms IS NOT NULL AND (?1 IS NULL OR filesystem = ?1)"
                                 " AND (?2 IS NULL OR name = ?2) ORDER BY name",
                                 "ss", filesystem, name);
    size_t capacity = 0;
    int status;

    *targets = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        struct stored_target target = {
            .id = sqlite3_column_int64(row, 0),
            .first_ms = sqlite3_column_int64(row, 2),
            .last_ms = sqlite3_column_int64(row, 3),
        };

        if (!target_parse(&target.name, db_text(row, 1)) || target.first_ms < 0 ||
            target.last_ms < target.first_ms || target.last_ms >= SAMPLE_TIME_LIMIT_MS)
            status = error_set(err, "%s: target %s is damaged", kb->path.text, db_text(row, 1));
        else if (ARRAY_RESERVE(*targets, capacity, *count + 1) < 0)
            status = error_no_memory(err);
        if (status < 0)
            break;
        (*targets)[(*count)++] = target;
    }
    sqlite3_reset(row);
    if (status < 0) {
        free(*targets);
        *targets = NULL;
        *count = 0;
    }
    return status;
}

struct store_place store_hour(int64_t hour, int64_t target)
{
    return (struct store_place){.hour = hour, .target = target, .last_ms = INT64_MAX};
}

static int load_row(struct kb *kb, sqlite3_stmt *row, int64_t hour, struct samples *samples,
                    struct error *err)
{
    const uint8_t *data = sqlite3_column_blob(row, 1);
    int status = block_decode(kb->codec, data, (size_t)sqlite3_column_bytes(row, 1), samples, err);

    if (status == 0 && samples->items[samples->count - 1].time_ms / HOUR_MS != hour)
        status = error_set(err, "it is filed under the wrong hour");
    return status < 0 ? store_damaged(kb, sqlite3_column_int64(row, 0), err) : 0;
}

int store_load(struct kb *kb, struct store_place place, struct samples *samples, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT id, data FROM block WHERE hour = ? AND target = ?"
                                 " AND (batch = ? OR NOT ? AND " BLOCK_IS_PUBLISHED ")"
                                 " AND last_ms >= ? AND first_ms <= ? ORDER BY batch, id",
                                 "iiiiii", place.hour, place.target, place.own_batch,
                                 (int64_t)place.only_own, place.first_ms, place.last_ms);
    size_t from = samples->count;
    size_t blocks = 0;
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        if (load_row(kb, row, place.hour, samples, err) < 0) {
            sqlite3_reset(row);
            return -1;
        }
        blocks++;
    }
    return status == 0 && blocks > 1 ? samples_sort(samples, from, NULL, err) : status;
}

int store_insert(struct kb *kb, int64_t target, int64_t batch, const struct sample *items,
                 size_t count, struct error *err)
{
    size_t size;
    const uint8_t *data = block_encode(kb->codec, items, count, &size, err);

    if (!data)
        return -1;
    return db_run(kb, err,
                  "INSERT INTO block (hour, target, batch, first_ms, last_ms, data)"
                  " VALUES (?, ?, ?, ?, ?, ?)",
                  "iiiiib", items->time_ms / HOUR_MS, target, batch, items->time_ms,
                  items[count - 1].time_ms, data, size);
}

int store_rewrite(struct kb *kb, int64_t hour, int64_t target, const struct samples *samples,
                  struct error *err)
{
    if (db_run(kb, err, "DELETE FROM block WHERE hour = ? AND target = ? AND " BLOCK_IS_PUBLISHED,
               "ii", hour, target) < 0)
        return -1;
    return samples->count > 0 ? store_insert(kb, target, 0, samples->items, samples->count, err)
                              : 0;
}

static int merge_blocks(struct kb *kb, int64_t hour, int64_t target, struct error *err)
{
    struct samples samples = {0};
    int status = store_load(kb, store_hour(hour, target), &samples, err);

    if (status == 0)
        status = store_rewrite(kb, hour, target, &samples, err);
    samples_clear(&samples);
    return status;
}

static int next_to_merge(struct kb *kb, int64_t hour, int64_t least_blocks, int64_t *target,
                         struct error *err)
{
    return db_integer(kb,
                      db_query(kb, err,
                               "SELECT target FROM block WHERE hour = ? AND target > ?"
                               " AND " BLOCK_IS_PUBLISHED
                               " GROUP BY target HAVING count(*) >= ? ORDER BY target LIMIT 1",
                               "iii", hour, *target, least_blocks),
                      target, err);
}

int store_compact(struct kb *kb, int64_t hour, bool over, struct error *err)
{
    int64_t batch = 0;
    int64_t target = 0;
    int status =
        db_integer(kb, db_query(kb, err, "SELECT batch FROM loose_hour WHERE hour = ?", "i", hour),
                   &batch, err);

    if (status <= 0)
        return status;
    while ((status = next_to_merge(kb, hour, over ? 2 : MERGE_AT_BLOCKS, &target, err)) > 0) {
        if (merge_blocks(kb, hour, target, err) < 0 || db_yield(kb, err) < 0)
            return -1;
    }
    /* If another batch came meanwhile, the hour stays loose. */
    if (status == 0 && over)
        status = db_run(kb, err, "DELETE FROM loose_hour WHERE hour = ? AND batch = ?", "ii", hour,
                        batch);
    return status < 0 ? -1 : db_yield(kb, err);
}
