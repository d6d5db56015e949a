/* Stores and lists the mined applications. */
#include "knowledgebase/apps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/db.h"

#define COLUMNS                                                                          \
    "user, name, nodes, status, filesystem, runs, supporting_runs, footprint, period_s," \
    " burst_bytes, burst_bytes_per_s, runtime_s, evidence"

const char *const app_status_names[] = {"light", "probation", "validated", NULL};

static int insert(struct kb *kb, const struct application *app, struct error *err)
{
    const struct pattern *pattern = &app->pattern;

    return db_run(kb, err,
                  "INSERT INTO application (" COLUMNS ")"
                  " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "ssissiiidddds", pattern->key.user, pattern->key.name,
                  (int64_t)pattern->key.nodes, app_status_names[app->status], pattern->filesystem,
                  (int64_t)pattern->runs, (int64_t)app->supporting_runs,
                  (int64_t)pattern->footprint, pattern->period_s, pattern->burst_bytes,
                  pattern->burst_bytes_per_s, pattern->runtime_s, app->evidence);
}

int kb_apps_replace(struct kb *kb, const char *method, double mined_s,
                    const struct application *apps, size_t count, struct error *err)
{
    if (db_begin(kb, err) < 0)
        return -1;

    int status = db_run(kb, err, "DELETE FROM application", "");

    for (size_t i = 0; i < count && status == 0; i++)
        status = insert(kb, &apps[i], err);
    if (status == 0)
        status = db_run(kb, err, "REPLACE INTO property VALUES ('method', ?), ('mined_s', ?)", "sd",
                        method, mined_s);
    return db_end(kb, status, err);
}

/* SQLite stores NAN as NULL. */
static double real_at(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static int read_app(struct kb *kb, sqlite3_stmt *row, struct application *app, struct error *err)
{
    struct pattern *pattern = &app->pattern;

    appkey_make(&pattern->key, db_text(row, 0), db_text(row, 1),
                (uint32_t)sqlite3_column_int64(row, 2));
    TEXT_COPY(pattern->filesystem, db_text(row, 4));
    pattern->runs = sqlite3_column_int(row, 5);
    app->supporting_runs = sqlite3_column_int(row, 6);
    pattern->footprint = sqlite3_column_int(row, 7);
    pattern->period_s = real_at(row, 8);
    pattern->burst_bytes = real_at(row, 9);
    pattern->burst_bytes_per_s = real_at(row, 10);
    pattern->runtime_s = real_at(row, 11);
    TEXT_COPY(app->evidence, db_text(row, 12));
    for (int status = 0; app_status_names[status]; status++) {
        if (strcmp(app_status_names[status], db_text(row, 3)) == 0) {
            app->status = (enum app_status)status;
            return 0;
        }
    }
    return error_set(err, "%s: unknown application status \"%s\"; run `iogate mine`", kb->path.text,
                     db_text(row, 3));
}

int kb_apps_list(struct kb *kb, struct application **apps, size_t *count, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err, "SELECT " COLUMNS " FROM application ORDER BY user, name, nodes", "");
    size_t capacity = 0;
    int status;

    *apps = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        status = ARRAY_RESERVE(*apps, capacity, *count + 1) < 0
                     ? error_no_memory(err)
                     : read_app(kb, row, &(*apps)[(*count)++], err);
        if (status < 0)
            break;
    }
    sqlite3_reset(row);
    if (status < 0) {
        free(*apps);
        *apps = NULL;
        *count = 0;
    }
    return status;
}
