/* Bounds the history by age. */
#include "knowledgebase/prune.h"

#include "common/array.h"
#include "knowledgebase/newest.h"

#define HOUR_S 3600
#define VACUUM_PAGES "512"

/* ?1 is the time in seconds. A job that has no end yet may still be running. */
#define OLD_BLOCKS "block WHERE hour < ?1 / 3600 AND " BLOCK_IS_PUBLISHED
#define OLD_CHUNKS "sheet WHERE last_ms < ?1 * 1000"
#define OLD_JOBS "job WHERE start_s < ?1 AND end_s BETWEEN 1 AND ?1"
#define OLD_DECISIONS "decision WHERE time_s < ?1"

/* Each is repeated until it changes nothing, so none holds the write lock for long. */
static const char *const steps[] = {
    "DELETE FROM block WHERE id IN (SELECT id FROM " OLD_BLOCKS " LIMIT 256)",
    "UPDATE target SET first_ms = (SELECT first_ms FROM block WHERE +target = target.id"
    "  AND hour BETWEEN ?1 / 3600 AND target.last_ms / 3600000 AND " BLOCK_IS_PUBLISHED
    "  ORDER BY hour, first_ms LIMIT 1)"
    " WHERE id IN (SELECT id FROM target WHERE first_ms < ?1 * 1000 LIMIT 16)",
    "UPDATE target SET last_ms = NULL WHERE first_ms IS NULL AND last_ms < ?1 * 1000",
    "DELETE FROM loose_hour WHERE hour < ?1 / 3600",
    "DELETE FROM sheet WHERE rowid IN (SELECT rowid FROM " OLD_CHUNKS " LIMIT 256)",
    "DELETE FROM darshan_file WHERE rowid IN (SELECT f.rowid FROM darshan_log l"
    " JOIN darshan_file f ON log = l.id WHERE end_s < ?1 LIMIT 4096)",
    "DELETE FROM darshan_log WHERE end_s < ?1",
    "DELETE FROM probe WHERE time_us < ?1 * 1000000",
    "DELETE FROM measurement WHERE rowid IN"
    " (SELECT rowid FROM measurement WHERE from_s < ?1 LIMIT 4096)",
    "DELETE FROM boot WHERE written_ms < ?1 * 1000",
    "DELETE FROM job WHERE (start_s, id, cluster) IN"
    " (SELECT start_s, id, cluster FROM " OLD_JOBS " LIMIT 4096)",
    "DELETE FROM job_usage WHERE (start_s, id, cluster) IN (SELECT start_s, id, cluster"
    " FROM job_usage LEFT JOIN job USING (start_s, id, cluster)"
    " WHERE start_s < ?1 AND end_s IS NULL LIMIT 4096)",
    "DELETE FROM hour_cache WHERE hour < ?1 / 3600",
    "DELETE FROM decision WHERE id IN (SELECT id FROM " OLD_DECISIONS " LIMIT 4096)",
    "DELETE FROM probe WHERE (time_us, target, task) IN"
    " (SELECT time_us, target, task FROM probe WHERE time_us < ?1 * 1000000 LIMIT 4096)",
    "DELETE FROM darshan_file WHERE rowid IN (SELECT rowid FROM darshan_file WHERE log IN"
    " (SELECT id FROM darshan_log WHERE end_s <= ?1) LIMIT 4096)",
    "DELETE FROM darshan_log WHERE end_s <= ?1",
    /* A tag has the time of its run's start, give or take a day. */
    "DELETE FROM tag WHERE time_s + 86400 <"
    " (SELECT min(?1, ifnull(min(start_s), ?1)) FROM job WHERE start_s < ?1 AND end_s > 0)",
    /* A slice is a day. */
    "DELETE FROM digest WHERE slice < ?1 / 86400 OR filesystem NOT IN"
    " (SELECT filesystem FROM target WHERE last_ms >= ?1 * 1000)",
};

int kb_history_end_s(struct kb *kb, int64_t *end_s, struct error *err)
{
    int64_t end_ms;
    int status = newest_ms(
        kb,
        "SELECT max(time_ms) FROM (SELECT " NEWEST_JOB " AS time_ms UNION SELECT " NEWEST_SAMPLE
        " UNION SELECT " NEWEST_LOG " UNION SELECT max(last_ms) FROM sheet WHERE last_ms <= ?1"
        " UNION SELECT max(time_us) / 1000 FROM probe WHERE time_us <= ?1 * 1000)",
        NULL, &end_ms, err);

    *end_s = end_ms / 1000;
    return status;
}

int kb_pruned_before_s(struct kb *kb, int64_t *before_s, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err, "SELECT value FROM property WHERE name = 'pruned_s'", "");

    *before_s = 0;
    return db_integer(kb, row, before_s, err) < 0 ? -1 : 0;
}

int kb_prune_count(struct kb *kb, struct kb_pruning *pruning, struct error *err)
{
    pruning->before_s = pruning->before_s < 0 ? 0 : pruning->before_s / HOUR_S * HOUR_S;

    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT (SELECT count(*) FROM " OLD_JOBS "),"
                                 " (SELECT count(*) FROM " OLD_DECISIONS "),"
                                 " (SELECT total(length(data)) FROM " OLD_BLOCKS ") +"
                                 " (SELECT total(length(data)) FROM " OLD_CHUNKS ")",
                                 "i", pruning->before_s);

    if (db_row(kb, row, err) <= 0)
        return -1;
    pruning->jobs = sqlite3_column_int64(row, 0);
    pruning->decisions = sqlite3_column_int64(row, 1);
    pruning->traffic_bytes = sqlite3_column_int64(row, 2);
    sqlite3_reset(row);
    return 0;
}

static int count_free_pages(struct kb *kb, int64_t *pages, struct error *err)
{
    return db_integer(kb, db_query(kb, err, "PRAGMA freelist_count", ""), pages, err);
}

static void report(const struct kb_pruning *pruning, const char *stage, int64_t done, int64_t total)
{
    if (pruning->report)
        pruning->report(pruning->context, stage, (size_t)done, (size_t)total);
}

static int remove_old(struct kb *kb, const struct kb_pruning *pruning, struct error *err)
{
    /* First, so that the miner keeps what it has learned however far this gets. */
    if (db_run(
            kb, err,
            "REPLACE INTO property SELECT 'pruned_s', max(?, ifnull(max(value), 0)) FROM property"
            " WHERE name = 'pruned_s'",
            "i", pruning->before_s) < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LENGTH(steps); i++) {
        for (bool more = true; more;) {
            report(pruning, "pruning tables", (int64_t)i, ARRAY_LENGTH(steps));
            if (db_run(kb, err, steps[i], "i", pruning->before_s) < 0)
                return -1;
            more = sqlite3_changes(kb->db) > 0;
            if (db_yield(kb, err) < 0)
                return -1;
        }
    }
    return 0;
}

/* Stops when a round frees nothing, as in a file that was made without the ability to shrink. */
static int shrink(struct kb *kb, const struct kb_pruning *pruning, struct error *err)
{
    int64_t total = 0, left = 0, before = INT64_MAX;

    while (count_free_pages(kb, &left, err) >= 0) {
        total = left > total ? left : total;
        if (left == 0 || left == before)
            return 0;
        before = left;
        report(pruning, "giving pages back", total - left, total);
        if (db_script(kb, "PRAGMA incremental_vacuum(" VACUUM_PAGES ")", err) < 0 ||
            db_yield(kb, err) < 0)
            break;
    }
    return -1;
}

/* The file shrinks once its log is written back. Waiting for readers would hold up writers, so
 * with one about this is left to a later checkpoint. */
static void write_back(struct kb *kb)
{
    sqlite3_wal_checkpoint_v2(kb->db, "main", SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    sqlite3_busy_handler(kb->db, NULL, NULL);
    sqlite3_wal_checkpoint_v2(kb->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_handler(kb->db, db_wait, kb);
}

int kb_prune(struct kb *kb, const struct kb_pruning *pruning, struct error *err)
{
    if (db_begin(kb, err) < 0 ||
        db_end(kb, remove_old(kb, pruning, err) < 0 ? -1 : shrink(kb, pruning, err), err) < 0)
        return -1;
    write_back(kb);
    return 0;
}
