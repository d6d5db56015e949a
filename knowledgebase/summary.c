/* Counts what is stored. */
#include "knowledgebase/summary.h"

#include "common/clock.h"
#include "common/text.h"
#include "knowledgebase/newest.h"

static int leave_out_future(struct kb *kb, struct kb_summary *summary, struct error *err)
{
    int64_t last_s = summary->last_sample_ms / 1000, last_job_ms;

    last_s = summary->last_job_s > last_s ? summary->last_job_s : last_s;
    if ((double)last_s <= clock_now_s() + KB_FUTURE_S)
        return 0;
    summary->future_s = last_s;
    if (newest_ms(kb, "SELECT " NEWEST_SAMPLE, NULL, &summary->last_sample_ms, err) < 0 ||
        newest_ms(kb, "SELECT " NEWEST_JOB, NULL, &last_job_ms, err) < 0)
        return -1;
    summary->last_job_s = last_job_ms / 1000;
    return 0;
}

int kb_summary(struct kb *kb, struct kb_summary *summary, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT * FROM"
                 " (SELECT count(*), min(start_s), max(end_s) FROM job WHERE end_s != 0),"
                 " (SELECT count(DISTINCT filesystem), count(*), max(last_ms) FROM target"
                 "  WHERE first_ms IS NOT NULL),"
                 " (SELECT count(*), sum(status = 'validated') FROM application),"
                 " (SELECT max(value) FROM property WHERE name = 'mined_s'),"
                 " (SELECT max(value) FROM property WHERE name = 'method'),"
                 " (SELECT count(*) FROM decision)",
                 "");

    if (db_row(kb, row, err) <= 0)
        return -1;
    *summary = (struct kb_summary){
        .jobs = (size_t)sqlite3_column_int64(row, 0),
        .first_job_s = sqlite3_column_int64(row, 1),
        .last_job_s = sqlite3_column_int64(row, 2),
        .filesystems = (size_t)sqlite3_column_int64(row, 3),
        .targets = (size_t)sqlite3_column_int64(row, 4),
        .last_sample_ms = sqlite3_column_int64(row, 5),
        .applications = (size_t)sqlite3_column_int64(row, 6),
        .validated_applications = (size_t)sqlite3_column_int64(row, 7),
        .mined_s = sqlite3_column_double(row, 8),
        .decisions = (size_t)sqlite3_column_int64(row, 10),
    };
    TEXT_COPY(summary->method, db_text(row, 9));
    sqlite3_reset(row);
    return leave_out_future(kb, summary, err);
}
