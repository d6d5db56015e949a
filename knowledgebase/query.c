/* Read-only SQL over the documented views. */
#include "knowledgebase/query.h"

#include "knowledgebase/darshan.h"
#include "knowledgebase/db/views.h"

static int authorize(void *arg, int action, const char *first, const char *second,
                     const char *schema, const char *view)
{
    (void)arg, (void)first, (void)schema, (void)view;
    if (action == SQLITE_FUNCTION)
        return sqlite3_stricmp(second, "load_extension") == 0 ? SQLITE_DENY : SQLITE_OK;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

/* (FILESYSTEM, FROM, TO[, OSTS]); NULL where none of that time is known. */
static void give_traffic(sqlite3_context *context, int argc, sqlite3_value **argv, bool written)
{
    const char *filesystem = (const char *)sqlite3_value_text(argv[0]);
    struct bitmap osts = argc > 3 ? views_bitmap(argv[3]) : (struct bitmap){0};
    struct ost_traffic sum;
    struct error err;

    if (!filesystem || sqlite3_value_type(argv[1]) == SQLITE_NULL ||
        sqlite3_value_type(argv[2]) == SQLITE_NULL)
        return;
    if (kb_ost_traffic(sqlite3_user_data(context), filesystem, argc > 3 ? &osts : NULL,
                       sqlite3_value_double(argv[1]), sqlite3_value_double(argv[2]), &sum,
                       &err) < 0)
        sqlite3_result_error(context, err.text, -1);
    else if (sum.known_s > 0)
        sqlite3_result_double(context, written ? sum.write_bytes : sum.read_bytes);
}

static void traffic_read(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    give_traffic(context, argc, argv, false);
}

static void traffic_written(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    give_traffic(context, argc, argv, true);
}

static int install(struct kb *kb, struct kb *traffic, struct error *err)
{
    for (int arguments = 3; arguments <= 4; arguments++)
        if (sqlite3_create_function(kb->db, "traffic_read", arguments, SQLITE_UTF8, traffic,
                                    traffic_read, NULL, NULL) ||
            sqlite3_create_function(kb->db, "traffic_written", arguments, SQLITE_UTF8, traffic,
                                    traffic_written, NULL, NULL))
            return db_fail(kb, err);
    return views_install(kb, err);
}

static int refuse(struct kb *kb, struct error *err)
{
    if (sqlite3_errcode(kb->db) == SQLITE_AUTH)
        return error_set(err, "a query can only SELECT");
    return error_set(err, "the query failed: %s", sqlite3_errmsg(kb->db));
}

static int prepare(struct kb *kb, const char *sql, sqlite3_stmt **statement, struct error *err)
{
    sqlite3_stmt *second = NULL;
    int status = 0;

    if (sqlite3_prepare_v2(kb->db, sql, -1, statement, &sql) != SQLITE_OK)
        return refuse(kb, err);
    if (!*statement || !sqlite3_stmt_readonly(*statement) || sqlite3_column_count(*statement) == 0)
        return error_set(err, "a query can only SELECT");
    if (sqlite3_column_count(*statement) > KB_QUERY_MAX_COLUMNS)
        return error_set(err, "a query may have %d columns", KB_QUERY_MAX_COLUMNS);
    if (sqlite3_prepare_v2(kb->db, sql, -1, &second, NULL) != SQLITE_OK || second)
        status = error_set(err, "give one statement at a time");
    sqlite3_finalize(second);
    return status;
}

static void put_cell(sqlite3_stmt *row, int column, const struct kb_query_sink *sink)
{
    struct kb_cell cell = {KB_NULL};
    char *listed = NULL;

    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        cell = (struct kb_cell){KB_INTEGER, .integer = sqlite3_column_int64(row, column)};
        break;
    case SQLITE_FLOAT:
        cell = (struct kb_cell){KB_REAL, .real = sqlite3_column_double(row, column)};
        break;
    case SQLITE_TEXT:
        cell = (struct kb_cell){KB_TEXT, .text = db_text(row, column)};
        break;
    case SQLITE_BLOB:
        listed = views_bitmap_text(views_bitmap(sqlite3_column_value(row, column)));
        cell = (struct kb_cell){KB_TEXT, .text = listed};
        break;
    default:
        break;
    }
    sink->cell(sink->arg, &cell);
    sqlite3_free(listed);
}

static int run(struct kb *kb, sqlite3_stmt *statement, const struct kb_query_sink *sink,
               struct error *err)
{
    const char *names[KB_QUERY_MAX_COLUMNS];
    int code = sqlite3_step(statement);
    int count = sqlite3_column_count(statement);

    for (int i = 0; i < count; i++)
        names[i] = sqlite3_column_name(statement, i);
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        sink->columns(sink->arg, names, count);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement))
        for (int i = 0; i < count; i++)
            put_cell(statement, i, sink);
    return code == SQLITE_DONE ? 0 : refuse(kb, err);
}

int kb_query(struct kb *kb, struct kb *traffic, const char *sql, const struct kb_query_sink *sink,
             struct error *err)
{
    sqlite3_stmt *statement = NULL;
    int status;

    if (install(kb, traffic, err) < 0)
        return -1;
    sqlite3_set_authorizer(kb->db, authorize, NULL);
    if ((status = prepare(kb, sql, &statement, err)) == 0)
        status = run(kb, statement, sink, err);
    sqlite3_finalize(statement);
    sqlite3_set_authorizer(kb->db, NULL, NULL);
    return status;
}
