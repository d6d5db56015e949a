/* What happened to the storage: the events that administrators note, and its current regime. */
#include "knowledgebase/events.h"

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/db/db.h"

int kb_event_set(struct kb *kb, double time_s, const char *text, struct error *err)
{
    if (text)
        return db_run(kb, err, "REPLACE INTO event VALUES (?, ?)", "is", (int64_t)time_s, text);
    if (db_run(kb, err, "DELETE FROM event WHERE time_s = ?", "i", (int64_t)time_s) < 0)
        return -1;
    return sqlite3_changes(kb->db) > 0 ? 0 : error_set(err, "no event is noted at that time");
}

int kb_events(struct kb *kb, struct event **events, size_t *count, struct error *err)
{
    sqlite3_stmt *row = db_query_once(kb, err, "SELECT time_s, text FROM event ORDER BY 1", "");
    size_t capacity = 0;
    int status;

    *events = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        if (ARRAY_RESERVE(*events, capacity, *count + 1) < 0) {
            status = error_no_memory(err);
            break;
        }
        (*events)[*count].time_s = sqlite3_column_double(row, 0);
        text_copy((*events)[(*count)++].text, EVENT_TEXT_SIZE, db_text(row, 1));
    }
    sqlite3_finalize(row);
    return status;
}

int kb_regime_set(struct kb *kb, double start_s, struct error *err)
{
    return db_run(kb, err, "REPLACE INTO property VALUES ('regime_s', ?)", "i", (int64_t)start_s);
}

int kb_regime(struct kb *kb, double *start_s, struct error *err)
{
    int64_t value = 0;
    int status =
        db_integer(kb, db_query(kb, err, "SELECT value FROM property WHERE name = 'regime_s'", ""),
                   &value, err);

    *start_s = (double)value;
    return status < 0 ? -1 : 0;
}
