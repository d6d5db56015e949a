/* The table of the burst cache, and the fingerprint that tells when one is out of date. */
#include "knowledgebase/burst_cache.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "knowledgebase/series/series.h"

static uint64_t hash_number(uint64_t hash, int64_t number)
{
    uint64_t portable = htole64((uint64_t)number);

    return hash_bytes(hash, &portable, sizeof portable);
}

/* Blocks never change and their ids are never used again, so the ids stand for the samples. */
int kb_traffic_fingerprint(struct kb *kb, const char *filesystem, int64_t from_ms, int64_t to_ms,
                           uint64_t *fingerprint, struct error *err)
{
    int64_t reach_ms = series_reach_ms(kb);
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT count(*), sum(id), max(id) FROM block WHERE hour BETWEEN ? AND ?"
                 " AND +target IN (SELECT id FROM target WHERE filesystem = ?)"
                 " AND " BLOCK_IS_PUBLISHED,
                 "iis", (from_ms - reach_ms) / HOUR_MS, (to_ms + reach_ms) / HOUR_MS, filesystem);

    if (db_row(kb, row, err) <= 0)
        return -1;
    *fingerprint = hash_number(HASH_START, kb->max_gap_ms);
    for (int column = 0; column < sqlite3_column_count(row); column++)
        *fingerprint = hash_number(*fingerprint, sqlite3_column_int64(row, column));
    if (sqlite3_column_int64(row, 0) == 0)
        *fingerprint = 0;
    sqlite3_reset(row);
    return 0;
}

int kb_burst_cache_get(struct kb *kb, struct kb_burst_cache *item, struct error *err)
{
    sqlite3_stmt *row = db_query(
        kb, err, "SELECT data FROM digest WHERE filesystem = ? AND slice = ? AND stamp = ?", "sii",
        item->filesystem, item->slice, (int64_t)item->fingerprint);
    int status = db_row(kb, row, err);

    if (status <= 0)
        return status;

    const void *data = sqlite3_column_blob(row, 0);

    item->size = (size_t)sqlite3_column_bytes(row, 0);
    item->data = malloc(item->size + 1);
    if (item->data && data)
        memcpy(item->data, data, item->size);
    sqlite3_reset(row);
    return item->data ? 1 : error_no_memory(err);
}

int kb_burst_cache_put(struct kb *kb, const struct kb_burst_cache *items, size_t count,
                       struct error *err)
{
    int status = 0;

    if (db_begin(kb, err) < 0)
        return -1;
    for (const struct kb_burst_cache *item = items; status == 0 && item < items + count; item++)
        status = db_run(kb, err,
                        "INSERT OR REPLACE INTO digest (filesystem, slice, stamp, data)"
                        " VALUES (?, ?, ?, ?)",
                        "siib", item->filesystem, item->slice, (int64_t)item->fingerprint,
                        item->data, item->size);
    return db_end(kb, status, err);
}

int kb_burst_cache_drop_before(struct kb *kb, const char *filesystem, int64_t slice,
                               struct error *err)
{
    if (db_begin(kb, err) < 0)
        return -1;
    return db_end(kb,
                  db_run(kb, err, "DELETE FROM digest WHERE filesystem = ? AND slice < ?", "si",
                         filesystem, slice),
                  err);
}
