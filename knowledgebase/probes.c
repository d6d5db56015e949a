/* Stores and lists probes. */
#include "knowledgebase/probes.h"

#include <math.h>

#include "knowledgebase/import/staged_probes.h"

int staged_probes_reset(struct kb *kb, struct error *err)
{
    return db_script(
        kb,
        "CREATE TEMP TABLE IF NOT EXISTS staged_probe AS SELECT * FROM probe WHERE false;"
        "DELETE FROM staged_probe",
        err);
}

int staged_probes_add(struct kb *kb, const struct probe_sample *sample, struct error *err)
{
    return db_run(kb, err, "INSERT INTO staged_probe VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "isiiiiid",
                  (int64_t)llround(sample->time_s * 1e6), sample->target, (int64_t)sample->task,
                  (int64_t)sample->read, (int64_t)sample->bytes, (int64_t)sample->concurrency,
                  (int64_t)sample->shared, sample->seconds);
}

int staged_probes_publish(struct kb *kb, size_t *added, struct error *err)
{
    if (db_script(kb, "INSERT OR IGNORE INTO probe SELECT * FROM staged_probe", err) < 0)
        return -1;
    *added += (size_t)sqlite3_changes(kb->db);
    return 0;
}

int kb_probes_each(struct kb *kb, double from_s, double to_s, kb_probe_fn *visit, void *arg,
                   struct error *err)
{
    sqlite3_stmt *row = db_query_once(
        kb, err,
        "SELECT * FROM probe WHERE time_us >= ? AND time_us < ? ORDER BY time_us, target, task",
        "dd", from_s * 1e6, to_s > 0 ? to_s * 1e6 : INFINITY);
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct probe_sample sample = {
            .time_s = sqlite3_column_double(row, 0) / 1e6,
            .target = db_text(row, 1),
            .task = (uint32_t)sqlite3_column_int64(row, 2),
            .read = sqlite3_column_int(row, 3),
            .bytes = (uint64_t)sqlite3_column_int64(row, 4),
            .concurrency = (uint32_t)sqlite3_column_int64(row, 5),
            .shared = sqlite3_column_int(row, 6),
            .seconds = sqlite3_column_double(row, 7),
        };

        if ((status = visit(arg, &sample, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}
