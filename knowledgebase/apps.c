/* Stores and lists the mined applications. */
#include "knowledgebase/apps.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "knowledgebase/db/db.h"
#include "statefiles/record.h"
#include "statefiles/rules.h"

const char *const app_status_names[] = {"light", "probation", "validated", NULL};
const char *const app_source_names[] = {"inferred", "measured",  "darshan",
                                        "kept",     "installed", NULL};
const char *const app_override_names[] = {"none", "pinned", "forgotten", NULL};

/* Stored as one line, so that a new field of the pattern needs no migration. */
const struct field application_fields[] = {
    FIELD_AS("pattern", STRUCT, application, pattern, pattern_fields),
    FIELD_AS("status", CHOICE, application, status, app_status_names),
    FIELD_AS("source", CHOICE, application, source, app_source_names),
    FIELD(FLAG, application, generic),
    FIELD(INT, application, examined_runs),
    FIELD(INT, application, supporting_runs),
    FIELD(REAL, application, first_run_s),
    FIELD(REAL, application, last_run_s),
    {0},
};

void application_conclude(struct application *app, const char *format, ...)
{
    char evidence[sizeof app->evidence];
    va_list args;

    va_start(args, format);
    vsnprintf(evidence, sizeof evidence, format, args);
    va_end(args);
    if (*app->evidence)
        text_append(evidence, sizeof evidence, "\n%s", app->evidence);
    TEXT_COPY(app->evidence, evidence);
}

static int compare_apps(const void *a, const void *b)
{
    return appkey_compare(&((const struct application *)a)->pattern.key,
                          &((const struct application *)b)->pattern.key);
}

void applications_sort(struct application *apps, size_t count)
{
    if (count > 0)
        qsort(apps, count, sizeof *apps, compare_apps);
}

int app_list_add(void *list, const struct application *app, struct error *err)
{
    struct app_list *apps = list;

    if (ARRAY_RESERVE(apps->items, apps->capacity, apps->count + 1) < 0)
        return error_no_memory(err);
    apps->items[apps->count++] = *app;
    return 0;
}

int kb_apps_add(void *kb, const struct application *app, struct error *err)
{
    const struct appkey *key = &app->pattern.key;
    char *line = record_encode("application", application_fields, app);
    int status = line ? db_run(kb, err, "INSERT INTO application VALUES (?, ?, ?, ?, ?, ?)",
                               "ssisss", key->user, key->name, (int64_t)key->nodes,
                               app_status_names[app->status], line, app->evidence)
                      : error_no_memory(err);

    free(line);
    return status;
}

static int store_mining(struct kb *kb, const struct mining *mining, struct error *err)
{
    char *rules = rules_format(&mining->rules);
    int status =
        rules ? db_run(kb, err,
                       "REPLACE INTO property VALUES ('method', ?), ('mined_s', ?), ('naming', ?)",
                       "sds", mining->method, mining->mined_s, rules)
              : error_no_memory(err);

    free(rules);
    return status;
}

int kb_apps_begin(struct kb *kb, struct error *err)
{
    if (db_begin(kb, err) < 0)
        return -1;
    return db_run(kb, err, "DELETE FROM application", "") < 0 ? db_end(kb, -1, err) : 0;
}

int kb_apps_end(struct kb *kb, const struct mining *mining, int status, struct error *err)
{
    return db_end(kb, status < 0 ? -1 : store_mining(kb, mining, err), err);
}

int kb_apps_replace(struct kb *kb, const struct mining *mining, const struct application *apps,
                    size_t count, struct error *err)
{
    int status = 0;

    if (kb_apps_begin(kb, err) < 0)
        return -1;
    for (size_t i = 0; i < count && status == 0; i++)
        status = kb_apps_add(kb, &apps[i], err);
    return kb_apps_end(kb, mining, status, err);
}

int kb_mining(struct kb *kb, struct mining *mining, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT (SELECT value FROM property WHERE name = 'method'),"
                                 " (SELECT value FROM property WHERE name = 'mined_s'),"
                                 " (SELECT value FROM property WHERE name = 'naming')",
                                 "");
    int status = db_row(kb, row, err);

    memset(mining, 0, sizeof *mining);
    if (status <= 0)
        return status;
    TEXT_COPY(mining->method, db_text(row, 0));
    mining->mined_s = sqlite3_column_double(row, 1);
    status = rules_parse(&mining->rules, db_text(row, 2), err);
    sqlite3_reset(row);
    return status < 0 ? error_prefix(err, "%s: the naming rules", kb->path.text) : 0;
}

static int read_app(struct kb *kb, sqlite3_stmt *row, struct application *app, struct error *err)
{
    TEXT_COPY(app->evidence, db_text(row, 1));
    if (record_parse(db_text(row, 0), application_fields, app, err) < 0)
        return error_prefix(err, "%s: cannot read an application", kb->path.text);
    return 0;
}

int kb_apps_mined_each(struct kb *kb, const char *user, const char *name, bool light_too,
                       kb_app_fn *visit, void *arg, struct error *err)
{
    sqlite3_stmt *row =
        user ? db_query_once(kb, err,
                             "SELECT line, evidence FROM application WHERE user = ? AND name = ?"
                             " AND (? OR status != 'light') ORDER BY nodes",
                             "ssi", user, name, (int64_t)light_too)
             : db_query_once(kb, err,
                             "SELECT line, evidence FROM application WHERE ? OR status != 'light'"
                             " ORDER BY user, name, nodes",
                             "i", (int64_t)light_too);
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct application app = {0};

        if ((status = read_app(kb, row, &app, err)) < 0 || (status = visit(arg, &app, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

int kb_apps_mined(struct kb *kb, struct application **apps, size_t *count, struct error *err)
{
    struct app_list list = {0};
    int status = kb_apps_mined_each(kb, NULL, NULL, false, app_list_add, &list, err);

    if (status < 0)
        free(list.items);
    *apps = status < 0 ? NULL : list.items;
    *count = status < 0 ? 0 : list.count;
    return status;
}
