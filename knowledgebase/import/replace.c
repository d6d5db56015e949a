/* Finds what an import replaces. */
#include "knowledgebase/import/replace.h"

#include <stdlib.h>

#include "common/array.h"
#include "knowledgebase/import/staged_jobs.h"
#include "knowledgebase/series/remove.h"
#include "knowledgebase/series/store.h"

/* Time zones differ by quarters of an hour, and by 26 hours at most. */
#define ZONE_STEP_MS INT64_C(900000)
#define ZONE_STEPS 104
#define LEAST_SHIFTED_JOBS 3

/* A time in which the import has a target's samples, with no gap. */
struct covered {
    int64_t target;
    int64_t first_ms;
    int64_t last_ms;
};

static int list_covered(struct kb *kb, int64_t batch, struct covered **spans, size_t *count,
                        struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT target, first_ms, last_ms FROM block WHERE batch = ?1 AND"
                                 " id > (SELECT after_block FROM staged_batch WHERE id = ?1)"
                                 " ORDER BY 1, 2",
                                 "i", batch);
    size_t capacity = 0;
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct covered block = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                sqlite3_column_int64(row, 2)};
        struct covered *last = *count > 0 ? &(*spans)[*count - 1] : NULL;

        if (last && last->target == block.target &&
            block.first_ms - last->last_ms <= kb->max_gap_ms) {
            last->last_ms = block.last_ms > last->last_ms ? block.last_ms : last->last_ms;
        } else if (ARRAY_RESERVE(*spans, capacity, *count + 1) == 0) {
            (*spans)[(*count)++] = block;
        } else {
            sqlite3_reset(row);
            return error_no_memory(err);
        }
    }
    return status;
}

/* Reads the sample at sample->time_ms: the batch's own, or with 0 the published one. Returns 1, 0
 * if there is none, or -1. */
static int sample_at(struct kb *kb, int64_t target, int64_t batch, struct sample *sample,
                     struct error *err)
{
    struct store_place place = {sample->time_ms / HOUR_MS, target,          batch,
                                sample->time_ms,           sample->time_ms, .only_own = batch != 0};
    struct samples samples = {0};
    int status = store_load(kb, place, &samples, err);
    size_t at = samples_before(samples.items, samples.count, sample->time_ms);

    if (status == 0 && at < samples.count && samples.items[at].time_ms == sample->time_ms) {
        *sample = samples.items[at];
        status = 1;
    }
    samples_clear(&samples);
    return status;
}

/* Whether those counters are there `shift_ms` later, as sample_at finds them. */
static int has_counters(struct kb *kb, int64_t target, int64_t batch, struct sample sample,
                        int64_t shift_ms, struct error *err)
{
    struct sample there = {.time_ms = sample.time_ms + shift_ms};
    int found = sample_at(kb, target, batch, &there, err);

    return found > 0 ? !samples_differ(&there, &sample) : found;
}

/* Moves `span` by `shift_ms` if the stored samples there start and end with the counters of `ends`:
 * 1, else 0, or -1. Summer time may begin or end within it. */
static int try_shift(struct kb *kb, const struct sample ends[2], int64_t shift_ms,
                     struct covered *span, struct error *err)
{
    static const int64_t summer_ms[] = {0, HOUR_MS, -HOUR_MS};
    int found = has_counters(kb, span->target, 0, ends[0], shift_ms, err);

    if (found <= 0)
        return found;
    for (size_t i = 0; i < ARRAY_LENGTH(summer_ms); i++) {
        if ((found = has_counters(kb, span->target, 0, ends[1], shift_ms + summer_ms[i], err)) == 0)
            continue;
        span->first_ms = ends[0].time_ms + shift_ms;
        span->last_ms = ends[1].time_ms + shift_ms + summer_ms[i];
        break;
    }
    return found;
}

/* Moves `span` onto a copy of its samples in another time zone: 1, 0 if there is none, or -1. */
static int find_copy(struct kb *kb, int64_t batch, struct covered *span, struct error *err)
{
    struct sample ends[2] = {{.time_ms = span->first_ms}, {.time_ms = span->last_ms}};
    int in_place, found = 0;

    if (sample_at(kb, span->target, batch, &ends[0], err) < 0 ||
        sample_at(kb, span->target, batch, &ends[1], err) < 0 ||
        (in_place = try_shift(kb, ends, 0, span, err)) < 0)
        return -1;
    if (!samples_differ(&ends[0], &ends[1]))
        return 0;
    for (int i = 2; i <= 2 * ZONE_STEPS + 1 && found == 0; i++) {
        int64_t shift_ms = (i % 2 ? -1 : 1) * (i / 2) * ZONE_STEP_MS;
        /* A target that was idle at both ends only looks as if it were stored twice. */
        int idle =
            in_place ? has_counters(kb, span->target, batch, ends[shift_ms < 0], shift_ms, err) : 0;

        found = idle == 0 ? try_shift(kb, ends, shift_ms, span, err) : idle < 0 ? -1 : 0;
    }
    return found || !in_place ? found : try_shift(kb, ends, 0, span, err);
}

static int remove_span(struct kb *kb, struct covered span, struct kb_import_counts *counts,
                       struct error *err)
{
    struct series_removal removal = {span.first_ms, .to_ms = span.last_ms + 1};
    int status = series_remove_blocks(kb, span.target, &removal, err);

    counts->replaced_samples += removal.samples;
    return status;
}

int replace_blocks(struct kb *kb, int64_t batch, struct kb_import_counts *counts, struct error *err)
{
    struct covered *spans = NULL;
    size_t count = 0;
    int status = list_covered(kb, batch, &spans, &count, err);

    /* The copies first, while both of their ends are there. */
    for (size_t i = 0; i < count && status == 0; i++) {
        struct covered copy = spans[i];

        if ((status = find_copy(kb, batch, &copy, err)) > 0)
            status = remove_span(kb, copy, counts, err);
    }
    for (size_t i = 0; i < count && status == 0; i++)
        status = remove_span(kb, spans[i], counts, err);
    free(spans);
    return status;
}

/* Each part reaches to the next one, unless there is a gap. */
int replace_chunks(struct kb *kb, struct kb_import_counts *counts, struct error *err)
{
    sqlite3_stmt *row = db_query_once(
        kb, err,
        "SELECT kind, target, first_ms,"
        " CASE WHEN next_ms - last_ms BETWEEN 1 AND ? THEN next_ms ELSE last_ms + 1 END"
        " FROM (SELECT kind, target, first_ms, last_ms, lead(first_ms)"
        "  OVER (PARTITION BY kind, target ORDER BY first_ms) AS next_ms FROM staged_sheet)",
        "i", kb->max_gap_ms);
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct series_removal removal = {sqlite3_column_int64(row, 2),
                                         .to_ms = sqlite3_column_int64(row, 3)};

        status = series_remove_chunks(kb, (enum chunk_kind)sqlite3_column_int(row, 0),
                                      db_text(row, 1), &removal, err);
        counts->replaced_samples += removal.samples;
        if (status < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

#define STAGED_RUNS " WHERE (start_s, id, cluster) IN (SELECT start_s, id, cluster FROM staged_job)"

int replace_rows(struct kb *kb, bool jobs, bool steps, bool logs, bool probes, struct error *err)
{
    if (jobs && db_script(kb, "DELETE FROM job" STAGED_RUNS, err) < 0)
        return -1;
    if (jobs && steps && db_script(kb, "DELETE FROM job_usage" STAGED_RUNS, err) < 0)
        return -1;
    if (logs && db_script(kb,
                          "DELETE FROM darshan_log WHERE id IN (SELECT id FROM staged_log);"
                          "DELETE FROM darshan_file WHERE log IN (SELECT id FROM staged_log)",
                          err) < 0)
        return -1;
    return probes ? db_script(kb,
                              "DELETE FROM probe WHERE (time_us, target, task) IN"
                              " (SELECT time_us, target, task FROM staged_probe)",
                              err)
                  : 0;
}

/* The stored runs `j` near the staged ones that are not staged themselves. */
#define OTHER_RUNS                                                                     \
    " j.start_s BETWEEN (SELECT min(start_s) FROM staged_job) - 93600"                 \
    " AND (SELECT max(start_s) FROM staged_job) + 93600 AND NOT EXISTS (SELECT 1 FROM" \
    " staged_job t WHERE (t.start_s, t.id, t.cluster) = (j.start_s, j.id, j.cluster))"

/* Whether `j` is the staged `s` with all of its times moved. Summer time may change between them.
 */
#define SHIFT "(j.start_s - s.start_s)"
#define MOVED_TOO(time)                                                          \
    " AND (j." time " = 0 OR s." time " = 0 OR j." time " - s." time " - " SHIFT \
    " IN (0, 3600, -3600))"
#define IS_SHIFTED                                                                                \
    SHIFT " % 900 = 0 AND j.name = s.name AND j.nodes = s.nodes"                                  \
          " AND (j.state = s.state OR 'UNKNOWN' IN (j.state, s.state) OR j.end_s = 0 OR s.end_s " \
          "= 0)" MOVED_TOO("end_s") MOVED_TOO("submit_s")
/* A requeued job shows the same id at another time too, but keeps or renews its submit time. */
#define IS_PLAINLY_SHIFTED "j.submit_s - s.submit_s = " SHIFT " OR j.submit_s = 0 OR s.submit_s = 0"

/* scrontab submits a job again under its id as soon as it ends, and its runs may be all alike. */
#define FOLLOWS(late, early)                                                               \
    "(" late ".submit_s - " early ".end_s BETWEEN 0 AND 300 AND " late ".submit_s < " late \
    ".start_s)"
#define RECURS FOLLOWS("s", "j") " OR " FOLLOWS("j", "s") " OR " SHIFT " % 86400 = 0"
#define EVIDENCE \
    " FROM same_id WHERE shifted AND plainly AND id NOT IN (SELECT id FROM same_id WHERE recurs)"

#define SHIFTED_RUNS \
    "(start_s, id, cluster) IN (SELECT start_s, id, cluster FROM same_id WHERE shifted)"

/* Pairs the stored runs with staged ones that have the same `key`. */
/* clang-format off */
#define LIST_SAME(key, tables, condition) \
    "CREATE INDEX temp.staged_job_key ON staged_job (" key ", start_s);" \
    "INSERT INTO same_id SELECT j.start_s, j.id, j.cluster, " SHIFT ", " IS_SHIFTED ", " \
    IS_PLAINLY_SHIFTED ", " RECURS \
    " FROM " tables " CROSS JOIN staged_job s INDEXED BY staged_job_key ON s." key " = j." key \
    " AND" STAGED_JOBS_SAME_CLUSTER("s", "j") " WHERE " condition " AND" OTHER_RUNS ";" \
    "DROP INDEX temp.staged_job_key;"

/* Only a job that is staged once can show a shift. */
#define IS_NEAR_AND_SINGLE(key) \
    "abs" SHIFT " <= 93600 AND (SELECT 1 FROM staged_job u INDEXED BY staged_job_key" \
    " WHERE u." key " = j." key " AND" STAGED_JOBS_SAME_CLUSTER("u", "j") \
    " LIMIT 1 OFFSET 1) IS NULL"
#define IS_AT_SHIFT "s.start_s = j.start_s - z.shift_s"

/* An export without JobIDRaw has only an array task's label. */
static int list_same_ids(struct kb *kb, struct error *err)
{
    return db_script(kb,
        "CREATE TEMP TABLE IF NOT EXISTS same_id"
        " (" STAGED_JOBS_KEY ", shift_s, shifted, plainly, recurs);"
        "DELETE FROM same_id;"
        LIST_SAME("id", "job j", IS_NEAR_AND_SINGLE("id"))
        LIST_SAME("label", "job j", "s.id != j.id AND " IS_NEAR_AND_SINGLE("label")),
        err);
}

/* Lists every job's runs anew, at the shifts that were shown. */
static int list_shifted_runs(struct kb *kb, struct error *err)
{
    return db_script(kb,
        "CREATE TEMP TABLE IF NOT EXISTS zone_shift (shift_s INTEGER);"
        "INSERT INTO zone_shift SELECT DISTINCT shift_s" EVIDENCE ";"
        "DELETE FROM same_id;"
        LIST_SAME("id", "job j CROSS JOIN zone_shift z", IS_AT_SHIFT)
        LIST_SAME("label", "job j CROSS JOIN zone_shift z", "s.id != j.id AND " IS_AT_SHIFT)
        "DELETE FROM zone_shift",
        err);
}
/* clang-format on */

int replace_shifted_jobs(struct kb *kb, bool surely, struct kb_import_counts *counts,
                         struct error *err)
{
    int64_t any;
    int status =
        db_integer(kb, db_query(kb, err, "SELECT 1 FROM job j WHERE" OTHER_RUNS, ""), &any, err);
    sqlite3_stmt *row;

    if (status <= 0 || list_same_ids(kb, err) < 0)
        return status == 0 ? 0 : -1;
    row = db_query(kb, err,
                   "SELECT count(DISTINCT id), max(shift_s), (SELECT count(DISTINCT id) FROM "
                   "same_id)" EVIDENCE,
                   "");
    if (db_row(kb, row, err) <= 0)
        return -1;

    size_t shifted = (size_t)sqlite3_column_int64(row, 0);
    bool most = 2 * shifted > (size_t)sqlite3_column_int64(row, 2);

    counts->shift_s = sqlite3_column_int64(row, 1);
    sqlite3_reset(row);
    if (!most && !(surely && shifted > 0))
        return 0;
    if (!surely && shifted < LEAST_SHIFTED_JOBS) {
        counts->doubtful_jobs = shifted;
        return 0;
    }
    if (list_shifted_runs(kb, err) < 0)
        return -1;
    status = db_script(
        kb, "DELETE FROM job_usage WHERE " SHIFTED_RUNS "; DELETE FROM job WHERE " SHIFTED_RUNS,
        err);
    counts->shifted_jobs = (size_t)sqlite3_changes(kb->db);
    return status;
}
