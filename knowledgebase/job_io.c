/* Each run's I/O: by job_stats, else by Darshan, else by sacct. */
#include "knowledgebase/job_io.h"

#include <math.h>

#include "knowledgebase/db/db.h"
#include "knowledgebase/jobstats_totals.h"

/* A run that ended after the filter's start may have begun this much before it. */
#define LONGEST_RUN_S (31 * INT64_C(86400))
/* A compute node's clock, by which Darshan goes, may differ from the controller's. */
#define CLOCK_SKEW_S INT64_C(60)

const char *const io_source_names[] = {NULL, "sacct", "darshan", "job_stats"};

struct job_io_walk {
    struct kb *kb;
    struct jobstats_totals *totals;
    int64_t has_darshan;
    kb_job_io_fn *visit;
    void *arg;
};

static int take_bytes(struct kb *kb, sqlite3_stmt *row, enum io_source source, struct job_io *io,
                      struct error *err)
{
    int found = db_row(kb, row, err);

    if (found > 0 && sqlite3_column_type(row, 0) != SQLITE_NULL) {
        io->source = source;
        io->read_bytes = sqlite3_column_double(row, 0);
        io->write_bytes = sqlite3_column_double(row, 1);
    }
    if (found > 0)
        sqlite3_reset(row);
    return found;
}

static int find_darshan(struct kb *kb, const struct job_record *job, struct job_io *io,
                        struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT CASE WHEN count(*) THEN total(read_bytes) END,"
                 " total(write_bytes)"
                 " FROM darshan_log LEFT JOIN darshan_file ON log = id"
                 " WHERE job_id = ? AND start_s BETWEEN ? AND ?",
                 "sii", job->id, job->start_s - CLOCK_SKEW_S, job->end_s + CLOCK_SKEW_S);

    return take_bytes(kb, row, IO_DARSHAN, io, err);
}

static int find_sacct(struct kb *kb, const struct job_record *job, struct job_io *io,
                      struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT read_bytes, write_bytes FROM job_usage"
                                 " WHERE start_s = ? AND id = ? AND cluster = ?",
                                 "iss", job->start_s, job->id, job->cluster);

    return take_bytes(kb, row, IO_SACCT, io, err);
}

static int visit_job(void *arg, const struct job_record *job, struct error *err)
{
    const struct job_io_walk *walk = arg;
    struct job_io io = {IO_UNKNOWN, NAN, NAN, NAN, ""};

    if (job->end_s) {
        jobstats_totals_find(walk->totals, job, &io);
        if ((!io.source && walk->has_darshan && find_darshan(walk->kb, job, &io, err) < 0) ||
            (!io.source && find_sacct(walk->kb, job, &io, err) < 0))
            return -1;
    }
    return walk->visit(walk->arg, job, &io, err);
}

int kb_job_io_each(struct kb *kb, const struct kb_job_filter *filter, bool keep,
                   kb_job_io_fn *visit, void *arg, struct error *err)
{
    struct job_io_walk walk = {.kb = kb, .visit = visit, .arg = arg};
    int64_t has_jobs = 0;
    int status;

    if (db_integer(kb, db_query(kb, err, "SELECT 1 FROM job LIMIT 1", ""), &has_jobs, err) < 0 ||
        db_integer(kb, db_query(kb, err, "SELECT 1 FROM darshan_log LIMIT 1", ""),
                   &walk.has_darshan, err) < 0)
        return -1;
    if (!has_jobs)
        return 0;
    if (!(walk.totals = jobstats_totals_read(kb, filter->from_s - LONGEST_RUN_S, keep, err)))
        return -1;
    status = kb_jobs_each(kb, filter, visit_job, &walk, err);
    jobstats_totals_destroy(walk.totals);
    return status;
}
