/* The table of results by hour. */
#include "knowledgebase/hour_cache.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"

/* The data is in this host's byte order, and so is what this hashes: another host starts anew. */
static int64_t stored_fingerprint(struct hour_key key)
{
    return (int64_t)hash_bytes(HASH_START, &key.fingerprint, sizeof key.fingerprint);
}

int hour_cache_get(struct kb *kb, struct hour_key key, void **data, size_t *size, struct error *err)
{
    sqlite3_stmt *row = db_query(
        kb, err, "SELECT data FROM hour_cache WHERE kind = ? AND hour = ? AND fingerprint = ?",
        "iii", (int64_t)key.kind, key.hour, stored_fingerprint(key));
    int found = db_row(kb, row, err);

    if (found <= 0)
        return found;
    *size = (size_t)sqlite3_column_bytes(row, 0);
    if (!(*data = malloc(*size + 1)))
        found = error_no_memory(err);
    else if (*size > 0)
        memcpy(*data, sqlite3_column_blob(row, 0), *size);
    sqlite3_reset(row);
    return found;
}

int hour_cache_put(struct kb *kb, struct hour_key key, const void *data, size_t size,
                   struct error *err)
{
    if (db_begin(kb, err) < 0)
        return -1;
    return db_end(kb,
                  db_run(kb, err, "REPLACE INTO hour_cache VALUES (?, ?, ?, ?)", "iiib",
                         (int64_t)key.kind, key.hour, stored_fingerprint(key), size ? data : "",
                         size),
                  err);
}
