/* The documented views. Their names and columns are promises; the tables beneath are not. */
#include "knowledgebase/db/views.h"

/* Of a row `f` of darshan_file. Nothing can precede the first read or write of a process. */
#define SMALL "(1.0 * small_requests / posix_requests)"
#define NONCONSECUTIVE                                    \
    "max(0, 1.0 * (posix_requests - consecutive_requests" \
    " - f.processes * ((reads > 0) + (writes > 0))) / posix_requests)"
#define PROCESSES_PER_OST "(1.0 * f.processes / bitmap_count(osts))"

/* A factor, weighted by the files' exclusive time (Wang et al. 2018, equation 2). */
#define WEIGHTED(factor) \
    "sum(" factor " * exclusive_s) / sum(CASE WHEN " factor " NOT NULL THEN exclusive_s END)"

/* clang-format off */
static const char views[] =
    "CREATE TEMP VIEW jobs AS SELECT id, label, cluster, user, name, account, partition, qos,"
    " state, nodes, nullif(submit_s, 0) AS submit, start_s AS start, nullif(end_s, 0) AS end,"
    " nullif(limit_s, 0) AS limit_s FROM job;"

    "CREATE TEMP VIEW apps AS SELECT user, name, nodes, status FROM application;"

    "CREATE TEMP VIEW targets AS SELECT name AS target, filesystem, first_ms / 1000.0 AS first,"
    " last_ms / 1000.0 AS last FROM target WHERE first_ms NOT NULL;"

    "CREATE TEMP VIEW probes AS SELECT time_us / 1e6 AS time, target, task,"
    " CASE WHEN read THEN 'read' ELSE 'write' END AS operation, bytes, concurrency,"
    " CASE WHEN shared THEN 'shared' ELSE 'separate' END AS layout, seconds FROM probe;"

    "CREATE TEMP VIEW darshan_files AS SELECT log, job_id AS job, path, mount, f.processes,"
    " read_bytes, write_bytes, reads, writes, read_s, write_s, metadata_s,"
    " start_s + CASE WHEN read_end_s = 0 AND write_end_s > 0 THEN write_start_s"
    "  WHEN write_end_s = 0 THEN read_start_s ELSE min(read_start_s, write_start_s) END AS start,"
    " start_s + max(read_end_s, write_end_s) AS end, exclusive_s,"
    " posix_requests, mpiio_requests, collective_requests,"
    " " SMALL " AS small, " NONCONSECUTIVE " AS nonconsecutive,"
    " 1.0 * sequential_requests / posix_requests AS sequential,"
    " nullif(stripe_bytes, 0) AS stripe_bytes, bitmap_count(osts) AS stripe_count,"
    " " PROCESSES_PER_OST " AS processes_per_ost, osts"
    " FROM darshan_file f JOIN darshan_log ON id = log;"

    /* Not from darshan_files: SQLite would work out all of that view to answer for one log. */
    "CREATE TEMP VIEW darshan_jobs AS SELECT l.id AS log, job_id AS job, uid, program, command,"
    " l.processes, start_s AS start, end_s AS end, count(path) AS files,"
    " ifnull(sum(read_bytes), 0) AS read_bytes, ifnull(sum(write_bytes), 0) AS write_bytes,"
    " total(exclusive_s) AS io_s, slowest_s,"
    " total(read_bytes + write_bytes) / total(exclusive_s) AS bytes_per_s,"
    " total(read_bytes + write_bytes) / slowest_s AS slowest_bytes_per_s,"
    " " WEIGHTED(SMALL) " AS small, " WEIGHTED(NONCONSECUTIVE) " AS nonconsecutive,"
    " total(collective_requests) > 0 AS collective, bitmap_count(bitmap_union(osts)) AS ost_count,"
    " " WEIGHTED(PROCESSES_PER_OST) " AS processes_per_ost,"
    " total(sequential_requests) / sum(posix_requests) AS sequential,"
    " total(metadata_s) / total(read_s + write_s + metadata_s) AS metadata,"
    " total(mpiio_requests) > 0 AS mpiio, bitmap_union(osts) AS osts"
    " FROM darshan_log l LEFT JOIN darshan_file f ON log = l.id GROUP BY l.id;"

    /* Job ids come round again, so the times must agree too, give or take the clocks. */
    "CREATE TEMP VIEW darshan_runs AS SELECT j.user, j.name, j.nodes, j.start_s AS job_start,"
    " nullif(j.end_s, 0) AS job_end, d.* FROM darshan_jobs d JOIN job j ON j.id = d.job"
    " AND d.start >= j.start_s - 60 AND (j.end_s = 0 OR d.start <= j.end_s + 60);";
/* clang-format on */

int views_install(struct kb *kb, struct error *err)
{
    int64_t found;
    int installed = db_integer(
        kb, db_query(kb, err, "SELECT 1 FROM sqlite_temp_master WHERE name = 'jobs'", ""), &found,
        err);

    if (installed != 0)
        return installed < 0 ? -1 : 0;
    /* An empty stand-in for a missing file is kept from writes by this pragma alone. */
    if (views_install_functions(kb, err) < 0 || db_script(kb, "PRAGMA query_only = OFF", err) < 0)
        return -1;
    return db_script(kb, views, err);
}
