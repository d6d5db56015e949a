/* Keeps bookmarks among the properties. */
#include "knowledgebase/bookmark.h"

#include "knowledgebase/db/db.h"

int kb_bookmark(struct kb *kb, const char *source, int64_t *through_s, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err, "SELECT value FROM property WHERE name = 'bookmark ' || ?", "s", source);

    *through_s = 0;
    return db_integer(kb, row, through_s, err) < 0 ? -1 : 0;
}

int kb_set_bookmark(struct kb *kb, const char *source, int64_t through_s, struct error *err)
{
    return db_run(kb, err, "REPLACE INTO property VALUES ('bookmark ' || ?, ?)", "si", source,
                  through_s);
}
