/* The table of findings. */
#include "knowledgebase/ost_health.h"

#include <math.h>
#include <string.h>

#include "common/array.h"
#include "knowledgebase/db/db.h"

static const char *const kind_names[OST_HEALTH_KINDS] = {"straggler", "capacity", "peak"};

static int put_one(struct kb *kb, const struct finding *finding, struct error *err)
{
    const char *kind = kind_names[finding->kind];

    if (!isfinite(finding->value) || finding->value <= 0)
        return error_set(err, "the %s of %s must be above 0", kind, finding->target.name);
    return db_run(kb, err, "REPLACE INTO finding VALUES (?, ?, ?, ?, ?)", "sssdd",
                  finding->target.name, kind, finding->target.filesystem, finding->value,
                  finding->time_s);
}

int kb_ost_health_put(struct kb *kb, const struct finding *findings, size_t count,
                      const char *filesystem, enum finding_kind replaced, struct error *err)
{
    int status;

    if (db_begin(kb, err) < 0)
        return -1;
    status = db_run(kb, err, "DELETE FROM finding WHERE filesystem = ? AND kind = ?", "ss",
                    filesystem, kind_names[replaced]);
    for (size_t i = 0; i < count && status == 0; i++)
        status = put_one(kb, &findings[i], err);
    return db_end(kb, status, err);
}

static bool decode(sqlite3_stmt *row, struct finding *finding)
{
    finding->value = sqlite3_column_double(row, 2);
    finding->time_s = sqlite3_column_double(row, 3);
    for (finding->kind = 0; finding->kind < OST_HEALTH_KINDS; finding->kind++)
        if (strcmp(db_text(row, 1), kind_names[finding->kind]) == 0)
            return isfinite(finding->value) && finding->value > 0 &&
                   target_parse(&finding->target, db_text(row, 0));
    return false;
}

int kb_ost_health(struct kb *kb, struct finding **findings, size_t *count, struct error *err)
{
    sqlite3_stmt *row = db_query(
        kb, err, "SELECT target, kind, value, time_s FROM finding ORDER BY target, kind", "");
    size_t capacity = 0;
    int status;

    *findings = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        if (ARRAY_RESERVE(*findings, capacity, *count + 1) < 0) {
            status = error_no_memory(err);
            break;
        }
        *count += decode(row, &(*findings)[*count]);
    }
    sqlite3_reset(row);
    return status;
}
