/* The SQLite dump of a Lustre Monitoring Tool database, as pytokio writes it. */
#include <sqlite3.h>

#include "readers/metrics/counters.h"
#include "readers/seekable.h"

/* The order of the primary key, so that nothing is sorted; TS_ID rises with time. */
static const char query[] =
    "SELECT t.TIMESTAMP, o.OST_NAME, d.READ_BYTES, d.WRITE_BYTES, d.OST_ID, d.TS_ID"
    " FROM OST_DATA d LEFT JOIN OST_INFO o ON o.OST_ID = d.OST_ID"
    " LEFT JOIN TIMESTAMP_INFO t ON t.TS_ID = d.TS_ID ORDER BY d.OST_ID, d.TS_ID";

static const char *text_at(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);

    return text ? (const char *)text : "";
}

static int read_row(sqlite3_stmt *statement, struct counters *counters, struct error *err)
{
    struct counter_row row = {text_at(statement, 0), text_at(statement, 1), text_at(statement, 2),
                              text_at(statement, 3), NULL};

    if (!*row.time || !*row.target) {
        reading_skip(counters->reading,
                     "row without a time or an OST|rows without a time or an OST");
        return 0;
    }
    if (counters_add(counters, &row, err) < 0)
        return error_prefix(err, "OST_DATA row with OST_ID %s and TS_ID %s", text_at(statement, 4),
                            text_at(statement, 5));
    return 0;
}

static int read_rows(struct reading *reading, sqlite3 *db, struct error *err)
{
    struct counters counters = counters_start(reading);
    sqlite3_stmt *statement;
    int status = 0;
    int step;

#ifdef SQLITE_DBCONFIG_ENABLE_VIEW
    /* A view could run any query, an endless one too. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
#endif
    if (sqlite3_prepare_v2(db, query, -1, &statement, NULL) != SQLITE_OK)
        return error_set(err, "not a readable LMT database: %s", sqlite3_errmsg(db));
    while (status == 0 && (step = sqlite3_step(statement)) != SQLITE_DONE)
        status = step == SQLITE_ROW
                     ? read_row(statement, &counters, err)
                     : error_set(err, "cannot read OST_DATA: %s", sqlite3_errmsg(db));
    sqlite3_finalize(statement);
    counters_release(&counters);
    return status;
}

static int read_database(struct reading *reading, const char *path, struct error *err)
{
    sqlite3 *db = NULL;
    int status;

    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK)
        status = read_rows(reading, db, err);
    else
        status = error_set(err, "cannot open the database: %s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return status;
}

static int read_lmt(struct reading *reading, struct error *err)
{
    return seekable_read(reading, read_database, err);
}

const struct format format_lmt = {
    .name = "LMT database",
    .looks_for = "rows of OST_DATA",
    .magic = "SQLite format 3",
    .read = read_lmt,
};
