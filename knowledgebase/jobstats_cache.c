/* The table of the job_stats cache. */
#include "knowledgebase/jobstats_cache.h"

#include <stdlib.h>

#include "common/hash.h"
#include "knowledgebase/series/chunk.h"

/* A chunk only ever gains readings, which lengthen it or its time. */
int kb_job_stats_fingerprints(struct kb *kb, struct job_stats_fingerprint **fingerprints,
                              size_t *count, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT first_ms / 3600000 AS hour, count(*) || ' ' ||"
                                 " sum(length(data)) || ' ' || sum(last_ms - first_ms)"
                                 " FROM sheet WHERE kind IN (?, ?) GROUP BY hour ORDER BY hour",
                                 "ii", (int64_t)CHUNK_JOBS, (int64_t)CHUNK_MDT_JOBS);
    size_t capacity = 0;
    int status;

    *fingerprints = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        if (ARRAY_RESERVE(*fingerprints, capacity, *count + 1) < 0) {
            sqlite3_reset(row);
            return error_no_memory(err);
        }
        (*fingerprints)[(*count)++] = (struct job_stats_fingerprint){
            sqlite3_column_int64(row, 0), hash_text(HASH_START, db_text(row, 1))};
    }
    return status;
}

int kb_jobstats_cache_get(struct kb *kb, const struct jobstats_cache_key *key,
                          const struct field *fields, void *object, struct error *err)
{
    sqlite3_stmt *row = db_query(
        kb, err, "SELECT line FROM measurement WHERE from_s = ? AND job_id = ? AND stamp = ?",
        "iii", key->from_s, (int64_t)key->job_id, (int64_t)key->fingerprint);
    int found = db_row(kb, row, err);

    if (found > 0 && record_parse(db_text(row, 0), fields, object, NULL) < 0)
        found = 0;
    sqlite3_reset(row);
    return found;
}

int kb_jobstats_cache_put(struct kb *kb, const struct jobstats_cache_entry *items, size_t count,
                          const struct field *fields, struct error *err)
{
    int status = 0;

    if (db_begin(kb, err) < 0)
        return -1;
    for (const struct jobstats_cache_entry *item = items; item < items + count && status == 0;
         item++) {
        char *line = record_encode("measurement", fields, item->object);

        status = line ? db_run(kb, err, "REPLACE INTO measurement VALUES (?, ?, ?, ?)", "iiis",
                               item->key.from_s, (int64_t)item->key.job_id,
                               (int64_t)item->key.fingerprint, line)
                      : error_no_memory(err);
        free(line);
    }
    return db_end(kb, status, err);
}
