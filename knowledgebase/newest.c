/* Tells a history that goes on into the future from records that stand alone there. */
#include "knowledgebase/newest.h"

#include "common/clock.h"

static int newest_up_to(struct kb *kb, const char *sql, const char *name, int64_t limit_ms,
                        int64_t *time_ms, struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err, sql, "i", limit_ms);

    if (row && sqlite3_bind_parameter_count(row) > 1)
        sqlite3_bind_text(row, 2, name, -1, SQLITE_STATIC);
    *time_ms = 0;
    return db_integer(kb, row, time_ms, err) < 0 ? -1 : 0;
}

int newest_ms(struct kb *kb, const char *sql, const char *name, int64_t *time_ms, struct error *err)
{
    int64_t now_ms = (int64_t)(clock_now_s() * 1000);

    if (newest_up_to(kb, sql, name, now_ms + 24 * HOUR_MS, time_ms, err) < 0)
        return -1;
    if (*time_ms > 0 && *time_ms < now_ms + 12 * HOUR_MS)
        return 0;
    return newest_up_to(kb, sql, name, SAMPLE_TIME_LIMIT_MS, time_ms, err);
}
