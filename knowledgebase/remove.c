/* Removes the chosen rows of each table. */
#include "knowledgebase/remove.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/series/remove.h"
#include "knowledgebase/series/store.h"

/* ?1 and ?2 are the range, ?3 the job or target, ?4 the file system. */
#define IN_RANGE                                       \
    "(start_s * 1000 >= ?1 AND start_s * 1000 < ?2 OR" \
    " end_s > 0 AND end_s * 1000 >= ?1 AND end_s * 1000 < ?2)"
#define JOBS "FROM job WHERE " IN_RANGE " AND (?3 IS NULL OR ?3 IN (id, label)) AND ?4 IS NULL"
#define LOGS "FROM darshan_log WHERE " IN_RANGE " AND ifnull(?3, job_id) = job_id AND ?4 IS NULL"
#define PROBES                                                                                \
    "FROM probe WHERE time_us / 1000 >= ?1 AND time_us / 1000 < ?2 AND ifnull(?3, target) = " \
    "target"                                                                                  \
    " AND (?4 IS NULL OR substr(target, 1, length(?4) + 4) = ?4 || '-OST')"

static int remove_rows(struct kb *kb, const struct kb_removal *removal, const char *const *sql,
                       const char *name, size_t *count, struct error *err)
{
    int64_t found = 0;

    for (int i = 0; sql[i] && (i == 0 || !removal->dry_run); i++)
        if (db_integer(kb,
                       db_query(kb, err, sql[i], "iiss", removal->from_ms, removal->to_ms, name,
                                removal->filesystem),
                       &found, err) < 0)
            return -1;
    *count = (size_t)found;
    return 0;
}

static int remove_tables(struct kb *kb, struct kb_removal *removal, struct error *err)
{
    static const char *const jobs[] = {
        "SELECT count(*) " JOBS,
        "DELETE FROM job_usage WHERE (start_s, id, cluster) IN (SELECT start_s, id, cluster " JOBS
        ")",
        "DELETE " JOBS, NULL};
    static const char *const logs[] = {"SELECT count(*) " LOGS,
                                       "DELETE FROM darshan_file WHERE log IN (SELECT id " LOGS ")",
                                       "DELETE " LOGS, NULL};
    static const char *const probes[] = {"SELECT count(*) " PROBES, "DELETE " PROBES, NULL};
    unsigned parts = removal->parts;

    if ((parts & KB_JOBS &&
         remove_rows(kb, removal, jobs, removal->job, &removal->jobs, err) < 0) ||
        (parts & KB_DARSHAN &&
         remove_rows(kb, removal, logs, removal->job, &removal->logs, err) < 0))
        return -1;
    return parts & KB_PROBES
               ? remove_rows(kb, removal, probes, removal->target, &removal->probes, err)
               : 0;
}

/* The boots that dated the range go too, or a new import would be dated by them again. */
static int remove_target(struct kb *kb, const char *name, struct series_removal *series,
                         struct error *err)
{
    static const enum chunk_kind kinds[] = {CHUNK_JOBS, CHUNK_MDT_JOBS, CHUNK_SERVICE,
                                            CHUNK_METADATA, CHUNK_SPACE};
    int64_t id;
    int status = db_integer(
        kb, db_query(kb, err, "SELECT id FROM target WHERE name = ?", "s", name), &id, err);

    if (status > 0)
        status = series_remove_blocks(kb, id, series, err);
    for (size_t i = 0; i < ARRAY_LENGTH(kinds) && status == 0; i++)
        status = series_remove_chunks(kb, kinds[i], name, series, err);
    if (status < 0 || series->dry_run)
        return status;
    return db_run(kb, err,
                  "DELETE FROM boot WHERE target = ? AND boot_ms + first_ms >= ?"
                  " AND boot_ms + last_ms < ?",
                  "sii", name, series->from_ms, series->to_ms);
}

/* With all of its history, a target also loses its pools and what was learned of it. */
static int forget_target(struct kb *kb, const char *name, struct error *err)
{
    if (db_run(kb, err, "DELETE FROM pool_member WHERE target = ?", "s", name) < 0)
        return -1;
    return db_run(kb, err, "DELETE FROM finding WHERE target = ?", "s", name);
}

static int list_targets(struct kb *kb, const struct kb_removal *removal,
                        struct target_name **targets, size_t *count, struct error *err)
{
    const struct kb_traffic_filter filter = {removal->filesystem, .target = removal->target};
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT name FROM target UNION SELECT target FROM sheet"
                                 " UNION SELECT target FROM pool_member",
                                 "");
    size_t capacity = 0;
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        if (!chunk_target_is_selected(&filter, db_text(row, 0)))
            continue;
        if (ARRAY_RESERVE(*targets, capacity, *count + 1) < 0) {
            sqlite3_reset(row);
            return error_no_memory(err);
        }
        TEXT_COPY((*targets)[*count].name, db_text(row, 0));
        ++*count;
    }
    return status;
}

static int remove_traffic(struct kb *kb, struct kb_removal *removal, struct error *err)
{
    struct series_removal series = {removal->from_ms, removal->to_ms, removal->dry_run,
                                    .yields = !removal->dry_run};
    bool whole = series.from_ms == 0 && series.to_ms == SAMPLE_TIME_LIMIT_MS && !series.dry_run;
    struct target_name *targets = NULL;
    size_t count = 0;
    int status = list_targets(kb, removal, &targets, &count, err);

    for (size_t i = 0; i < count && status == 0; i++)
        if ((status = remove_target(kb, targets[i].name, &series, err)) == 0 && whole)
            status = forget_target(kb, targets[i].name, err);
    free(targets);
    removal->samples = series.samples;
    return status;
}

int kb_remove(struct kb *kb, struct kb_removal *removal, struct error *err)
{
    int status;

    if (removal->to_ms == 0)
        removal->to_ms = SAMPLE_TIME_LIMIT_MS;
    if ((removal->dry_run ? db_script(kb, "BEGIN", err) : db_begin(kb, err)) < 0)
        return -1;
    status = remove_tables(kb, removal, err);
    if (status == 0 && removal->parts & KB_TRAFFIC)
        status = remove_traffic(kb, removal, err);
    return db_end(kb, status, err);
}
