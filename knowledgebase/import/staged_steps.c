/* Sums the I/O of job steps into their runs'. Rows may come in any order, and more than once. */
#include "knowledgebase/import/staged_steps.h"

int staged_steps_reset(struct kb *kb, struct error *err)
{
    return db_script(
        kb,
        "CREATE TEMP TABLE IF NOT EXISTS staged_step (id TEXT, cluster TEXT, start_s INTEGER, step,"
        " read_bytes, write_bytes, PRIMARY KEY (id, cluster, start_s, step))"
        " WITHOUT ROWID;"
        "DELETE FROM staged_step",
        err);
}

int staged_steps_add(struct kb *kb, const struct step_record *step, struct error *err)
{
    return db_run(kb, err,
                  "INSERT INTO staged_step VALUES (?, ?, ?, ?, ?, ?)"
                  " ON CONFLICT (id, cluster, start_s, step) DO UPDATE SET"
                  " read_bytes = max(read_bytes, excluded.read_bytes),"
                  " write_bytes = max(write_bytes, excluded.write_bytes)",
                  "ssisdd", step->id, step->cluster, step->start_s, step->step, step->read_bytes,
                  step->write_bytes);
}

/* A job's own row, where it has a figure, repeats its steps' sum. */
#define SUM(column)                                                                               \
    "max(total(CASE step WHEN '' THEN 0 ELSE " column " END), max(CASE step WHEN '' THEN " column \
    " ELSE 0 END))"

/* The ended runs' steps with such a start. An OR of two would read all steps of the id, and a job
 * of scrontab has thousands of runs. */
#define STEPS(start)                                                   \
    "SELECT j.start_s, j.id, j.cluster, step, read_bytes, write_bytes" \
    " FROM staged_job j CROSS JOIN staged_step s WHERE j.end_s != 0"   \
    " AND s.id IN (j.id, j.label) AND s.cluster IN (j.cluster, '') AND s.start_s " start

/* A requeued job has several runs of one id. The last step's figures reach slurmdbd after the job's
 * end, so a later import may add to a run; an export with fewer steps takes nothing away. Exports
 * with other columns may have staged one step under several names. */
int staged_steps_publish(struct kb *kb, struct error *err)
{
    /* clang-format off */
    return db_run(kb, err,
        "INSERT INTO job_usage SELECT start_s, id, cluster,"
        " " SUM("read_bytes") ", " SUM("write_bytes")
        " FROM (SELECT start_s, id, cluster, step, max(read_bytes) AS read_bytes,"
        "  max(write_bytes) AS write_bytes"
        "  FROM (" STEPS("BETWEEN j.start_s AND j.end_s") " UNION ALL " STEPS("= 0") ")"
        "  GROUP BY start_s, id, cluster, step)"
        " GROUP BY start_s, id, cluster"
        " ON CONFLICT (start_s, id, cluster) DO UPDATE SET"
        " read_bytes = excluded.read_bytes, write_bytes = excluded.write_bytes"
        " WHERE excluded.read_bytes + excluded.write_bytes > read_bytes + write_bytes",
        "");
    /* clang-format on */
}
