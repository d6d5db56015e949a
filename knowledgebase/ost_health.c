/* The table of OST health. */
#include "knowledgebase/ost_health.h"

#include <math.h>
#include <string.h>

#include "common/array.h"
#include "knowledgebase/db/db.h"

static const char *const kind_names[OST_HEALTH_KINDS] = {"straggler", "capacity", "peak"};

static int put_one(struct kb *kb, const struct ost_health *record, struct error *err)
{
    const char *kind = kind_names[record->kind];

    if (!isfinite(record->value) || record->value <= 0)
        return error_set(err, "the %s of %s must be above 0", kind, record->target.name);
    return db_run(kb, err, "REPLACE INTO finding VALUES (?, ?, ?, ?, ?)", "sssdd",
                  record->target.name, kind, record->target.filesystem, record->value,
                  record->time_s);
}

int kb_ost_health_put(struct kb *kb, const struct ost_health *records, size_t count,
                      const char *filesystem, enum ost_health_kind replaced, struct error *err)
{
    int status;

    if (db_begin(kb, err) < 0)
        return -1;
    status = db_run(kb, err, "DELETE FROM finding WHERE filesystem = ? AND kind = ?", "ss",
                    filesystem, kind_names[replaced]);
    for (size_t i = 0; i < count && status == 0; i++)
        status = put_one(kb, &records[i], err);
    return db_end(kb, status, err);
}

static bool decode(sqlite3_stmt *row, struct ost_health *record)
{
    record->value = sqlite3_column_double(row, 2);
    record->time_s = sqlite3_column_double(row, 3);
    for (record->kind = 0; record->kind < OST_HEALTH_KINDS; record->kind++)
        if (strcmp(db_text(row, 1), kind_names[record->kind]) == 0)
            return isfinite(record->value) && record->value > 0 &&
                   target_parse(&record->target, db_text(row, 0));
    return false;
}

int kb_ost_health(struct kb *kb, struct ost_health **records, size_t *count, struct error *err)
{
    sqlite3_stmt *row = db_query(
        kb, err, "SELECT target, kind, value, time_s FROM finding ORDER BY target, kind", "");
    size_t capacity = 0;
    int status;

    *records = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        if (ARRAY_RESERVE(*records, capacity, *count + 1) < 0) {
            status = error_no_memory(err);
            break;
        }
        *count += decode(row, &(*records)[*count]);
    }
    sqlite3_reset(row);
    return status;
}
