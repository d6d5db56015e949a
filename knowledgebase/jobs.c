/* Stores and lists runs. */
#include "knowledgebase/jobs.h"

#include "knowledgebase/import/staged_jobs.h"

#define REST                                                                                 \
    "user, name, account, partition, qos, reservation, state, nodes, submit_s, eligible_s, " \
    "end_s, limit_s"
#define DETAILS "label, " REST
#define COLUMNS "start_s, id, cluster, " DETAILS

/* The new run's values, but the stored ones where its export lacks the column. */
#define NEW(column, none) "coalesce(nullif(excluded." column ", " none "), " column ")"
#define NEW_TEXT(column) NEW(column, "''")
#define NEW_NUMBER(column) NEW(column, "0")
#define NEW_LABEL NEW("label", "id")
#define NEW_STATE "CASE end_s WHEN 0 THEN excluded.state ELSE " NEW("state", "'UNKNOWN'") " END"
/* clang-format off */
#define NEW_DETAILS \
    "(" NEW_LABEL ", " NEW_TEXT("user") ", excluded.name, " NEW_TEXT("account") ", " \
    NEW_TEXT("partition") ", " NEW_TEXT("qos") ", " NEW_TEXT("reservation") ", " NEW_STATE \
    ", excluded.nodes, " NEW_NUMBER("submit_s") ", " NEW_NUMBER("eligible_s") \
    ", excluded.end_s, " NEW_NUMBER("limit_s") ")"

/* Whether the stored run may be the new one from fewer columns, or a line that was cut short. */
#define STARTS(text) " AND substr(" NEW_TEXT(text) ", 1, length(" text ")) = " text
#define REACHES(number) " AND " NEW_NUMBER(number) " >= " number
#define IS_CUT \
    "(" DETAILS ") != " NEW_DETAILS " AND label IN (id, " NEW_LABEL ")" \
    " AND (state = 'UNKNOWN' OR substr(" NEW_STATE ", 1, length(state)) = state)" \
    " AND substr(excluded.name, 1, length(name)) = name AND excluded.end_s >= end_s" \
    STARTS("user") STARTS("account") STARTS("partition") STARTS("qos") STARTS("reservation") \
    REACHES("nodes") REACHES("submit_s") REACHES("eligible_s") REACHES("limit_s")

/* A stored run changes only to gain its end, a column or what was cut off, and never loses any. */
#define COMPLETE_IF_LACKING \
    " ON CONFLICT (start_s, id, cluster) DO UPDATE SET (" DETAILS ") = " NEW_DETAILS \
    " WHERE (end_s = 0 AND excluded.end_s != 0) OR (" IS_CUT ")" \
    " OR (user = '' AND excluded.user != '' AND (end_s = 0 OR excluded.end_s != 0))"
/* clang-format on */

int staged_jobs_reset(struct kb *kb, struct error *err)
{
    return db_script(kb,
                     "PRAGMA temp.journal_mode = MEMORY;"
                     "CREATE TEMP TABLE IF NOT EXISTS staged_job (" STAGED_JOBS_KEY
                     ", label TEXT, " REST ","
                     " PRIMARY KEY (start_s, id, cluster)) WITHOUT ROWID;"
                     "DELETE FROM staged_job",
                     err);
}

int staged_jobs_add(struct kb *kb, const struct job_record *job, struct error *err)
{
    return db_run(kb, err,
                  "INSERT INTO staged_job VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                  "?)" COMPLETE_IF_LACKING,
                  "issssssssssiiiii", job->start_s, job->id, job->cluster, job->label, job->user,
                  job->name, job->account, job->partition, job->qos, job->reservation, job->state,
                  (int64_t)job->nodes, job->submit_s, job->eligible_s, job->end_s, job->limit_s);
}

/* Whether the row `o` is the same run as the row of `table`, whatever their clusters. */
#define SAME_RUN(table) \
    " o.start_s = " table ".start_s AND o.id = " table ".id AND o.name = " table ".name"
#define CLUSTER_IN(other, table) \
    " (SELECT o.cluster FROM " other " o WHERE o.cluster != '' AND" SAME_RUN(table) ")"
#define NEAR \
    " BETWEEN (SELECT min(start_s) FROM staged_job) AND (SELECT max(start_s) FROM staged_job)"
#define UNNAMED_AND_NEAR " cluster = '' AND start_s" NEAR
#define NAME_CLUSTER(table)                                                                   \
    "UPDATE OR IGNORE " table " SET cluster = (SELECT name FROM named_run o WHERE"            \
    " o.start_s = " table ".start_s AND o.id = " table ".id) WHERE (start_s, id, cluster) IN" \
    " (SELECT start_s, id, '' FROM named_run);"

/* Lists the rows of `table` that have a label such as 10_4 for an id, where `other` has the id. */
#define LIST_LABELLED(table, other)                                                        \
    "DELETE FROM labelled_run;"                                                            \
    "INSERT OR IGNORE INTO labelled_run SELECT r.start_s, r.id, r.cluster, o.id"           \
    " FROM " other " o CROSS JOIN " table " r WHERE o.start_s" NEAR " AND o.id != o.label" \
    " AND r.start_s = o.start_s AND r.id = o.label AND" STAGED_JOBS_SAME_CLUSTER("r", "o") ";"
#define IS_LABELLED " (start_s, id, cluster) IN (SELECT start_s, id, cluster FROM labelled_run);"
/* A row stays behind where the run is there under both. */
#define GIVE_IDS(table)                                                                     \
    "UPDATE OR IGNORE " table " SET id = (SELECT raw_id FROM labelled_run o WHERE"          \
    " (o.start_s, o.id, o.cluster) = (" table ".start_s, " table ".id, " table ".cluster))" \
    " WHERE" IS_LABELLED "DELETE FROM " table " WHERE" IS_LABELLED

/* One import may hold several exports, and so a run under both. Either row may have its end. */
static int give_staged_ids(struct kb *kb, const char *list, struct error *err)
{
    if (db_script(kb, list, err) < 0)
        return -1;
    return db_script(kb,
                     "INSERT INTO staged_job SELECT start_s, raw_id, cluster, " DETAILS
                     " FROM labelled_run CROSS JOIN staged_job USING (start_s, id, cluster)"
                     " WHERE true" COMPLETE_IF_LACKING ";"
                     "DELETE FROM staged_job WHERE" IS_LABELLED,
                     err);
}

static int match_ids(struct kb *kb, struct error *err)
{
    if (db_script(kb,
                  "CREATE TEMP TABLE IF NOT EXISTS labelled_run (" STAGED_JOBS_KEY ", raw_id,"
                  " PRIMARY KEY (start_s, id, cluster))",
                  err) < 0 ||
        give_staged_ids(kb, LIST_LABELLED("staged_job", "staged_job"), err) < 0 ||
        give_staged_ids(kb, LIST_LABELLED("staged_job", "job"), err) < 0)
        return -1;
    return db_script(kb, LIST_LABELLED("job", "staged_job") GIVE_IDS("job_usage") GIVE_IDS("job"),
                     err);
}

#define STAGED_CLUSTER CLUSTER_IN("staged_job", "staged_job")
#define STAGED_TWICE " FROM staged_job WHERE cluster = '' AND EXISTS" STAGED_CLUSTER

static int match_clusters(struct kb *kb, struct error *err)
{
    if (db_script(kb,
                  "INSERT INTO staged_job SELECT start_s, id," STAGED_CLUSTER
                  ", " DETAILS STAGED_TWICE COMPLETE_IF_LACKING "; DELETE" STAGED_TWICE,
                  err) < 0)
        return -1;
    /* clang-format off */
    return db_script(kb,
        "UPDATE OR IGNORE staged_job SET cluster =" CLUSTER_IN("job", "staged_job")
        " WHERE cluster = '' AND EXISTS" CLUSTER_IN("job", "staged_job") ";"
        "CREATE TEMP TABLE IF NOT EXISTS named_run (start_s INTEGER, id TEXT, name,"
        " PRIMARY KEY (start_s, id));"
        "INSERT INTO named_run SELECT start_s, id," CLUSTER_IN("staged_job", "job")
        " FROM job WHERE" UNNAMED_AND_NEAR " AND EXISTS" CLUSTER_IN("staged_job", "job") ";"
        NAME_CLUSTER("job_usage") NAME_CLUSTER("job")
        "DELETE FROM named_run",
        err);
    /* clang-format on */
}

int staged_jobs_match(struct kb *kb, struct error *err)
{
    return match_ids(kb, err) < 0 ? -1 : match_clusters(kb, err);
}

int staged_jobs_publish(struct kb *kb, struct kb_import_counts *counts, struct error *err)
{
    int64_t kept = 0;

    if (db_run(kb, err,
               "INSERT INTO job (" COLUMNS
               ") SELECT * FROM staged_job WHERE true" COMPLETE_IF_LACKING,
               "") < 0)
        return -1;
    counts->new_jobs = (size_t)sqlite3_changes(kb->db);
    if (db_integer(
            kb,
            db_query(
                kb, err,
                "SELECT count(*) FROM staged_job s CROSS JOIN job j USING (start_s, id, cluster)"
                " WHERE s.end_s != 0 AND (s.name != j.name OR s.nodes != j.nodes"
                " OR s.user NOT IN (j.user, ''))",
                ""),
            &kept, err) < 0)
        return -1;
    counts->conflicting_jobs = (size_t)kept;
    return 0;
}

static struct job_record job_of(sqlite3_stmt *row)
{
    return (struct job_record){
        .start_s = sqlite3_column_int64(row, 0),
        .id = db_text(row, 1),
        .cluster = db_text(row, 2),
        .label = db_text(row, 3),
        .user = db_text(row, 4),
        .name = db_text(row, 5),
        .account = db_text(row, 6),
        .partition = db_text(row, 7),
        .qos = db_text(row, 8),
        .reservation = db_text(row, 9),
        .state = db_text(row, 10),
        .nodes = (uint32_t)sqlite3_column_int64(row, 11),
        .submit_s = sqlite3_column_int64(row, 12),
        .eligible_s = sqlite3_column_int64(row, 13),
        .end_s = sqlite3_column_int64(row, 14),
        .limit_s = sqlite3_column_int64(row, 15),
    };
}

int kb_jobs_each(struct kb *kb, const struct kb_job_filter *filter, kb_job_fn *visit, void *arg,
                 struct error *err)
{
    const struct kb_job_filter *only = filter ? filter : &(struct kb_job_filter){0};
    sqlite3_stmt *row =
        db_query_once(kb, err,
                      "SELECT " COLUMNS " FROM job WHERE start_s < ?2"
                      " AND CASE end_s WHEN 0 THEN ?3 ELSE end_s > ?1 OR start_s >= ?1 END"
                      " AND (?4 IS NULL OR user = ?4) AND (?5 IS NULL OR id = ?5 OR label = ?5)"
                      " ORDER BY start_s, length(id), id, cluster",
                      "iiiss", only->from_s, only->to_s ? only->to_s : INT64_MAX,
                      (int64_t)only->with_running, only->user, only->id);
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct job_record job = job_of(row);

        if ((status = visit(arg, &job, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}
