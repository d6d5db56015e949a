/* Moves decisions and tags from the journal into the knowledge base, and lists them. */
#include "knowledgebase/decisions.h"

#include <stdlib.h>

#include "common/text.h"
#include "knowledgebase/db/db.h"
#include "statefiles/journal.h"

/* Job ids come round again, so a tag belongs to a run that started near its time. Slurm moves a
 * start while nodes boot, and a log may have been imported in the wrong time zone. */
#define TAG_REACH_S 86400

static int read_number(struct kb *kb, const char *name, uint64_t *number, struct error *err)
{
    int64_t value = 0;
    int status = db_integer(
        kb, db_query(kb, err, "SELECT value FROM property WHERE name = ?", "s", name), &value, err);

    *number = (uint64_t)value;
    return status;
}

static int read_cursor(struct kb *kb, struct journal_cursor *cursor, struct error *err)
{
    if (read_number(kb, "journal_file", &cursor->file_id, err) < 0 ||
        read_number(kb, "journal_offset", &cursor->offset, err) < 0)
        return -1;
    return 0;
}

struct collection {
    struct kb *kb;
    size_t added;
};

static int insert(void *arg, const struct decision *decision, struct error *err)
{
    struct collection *collection = arg;
    char *line = decision_encode(decision);

    if (!line)
        return error_no_memory(err);

    int status = db_run(collection->kb, err,
                        "INSERT INTO decision (time_s, job_id, group_id, line)"
                        " VALUES (ifnull(?, 0), ?, ?, ?)",
                        "diis", decision->time_s, (int64_t)decision->job_id,
                        (int64_t)decision->group_id, line);

    free(line);
    collection->added++;
    return status;
}

static int insert_tag(void *arg, const struct tag *tag, struct error *err)
{
    const struct collection *collection = arg;

    return db_run(collection->kb, err,
                  "REPLACE INTO tag VALUES (?, CAST(ifnull(?, 0) AS INTEGER), ?, ?, ?, ?)",
                  "idssss", (int64_t)tag->job_id, tag->time_s, tag->cluster, tag->label, tag->app,
                  tag->pattern);
}

/* The cursor moves in the same transaction as the entries, so none is lost or taken twice. */
static int collect(struct collection *collection, const char *state_dir, struct error *err)
{
    struct journal_cursor stored;

    if (read_cursor(collection->kb, &stored, err) < 0)
        return -1;

    struct journal_cursor cursor = stored;

    if (journal_read_all(state_dir, &cursor, insert, insert_tag, collection, err) < 0)
        return -1;
    if (cursor.file_id == stored.file_id && cursor.offset == stored.offset)
        return 0;
    return db_run(collection->kb, err,
                  "REPLACE INTO property VALUES ('journal_file', ?), ('journal_offset', ?)", "ii",
                  (int64_t)cursor.file_id, (int64_t)cursor.offset);
}

int kb_decisions_collect(struct kb *kb, const char *state_dir, size_t *added, struct error *err)
{
    struct collection collection = {.kb = kb};
    int status = db_begin(kb, err) < 0 ? -1 : db_end(kb, collect(&collection, state_dir, err), err);

    if (added)
        *added = status == 0 ? collection.added : 0;
    return status;
}

struct selection {
    uint32_t id;
    kb_decision_fn *visit;
    void *arg;
};

static int visit_selected(void *arg, const struct decision *decision, struct error *err)
{
    const struct selection *selection = arg;

    if (selection->id && decision->job_id != selection->id && decision->group_id != selection->id)
        return 0;
    return selection->visit(selection->arg, decision, err);
}

/* In the journal's order, which a step of the clock does not disturb. */
static int visit_stored(struct kb *kb, const struct selection *selection, struct error *err)
{
    sqlite3_stmt *row =
        selection->id
            ? db_query_once(kb, err,
                            "SELECT id, line FROM decision WHERE id IN"
                            " (SELECT id FROM decision WHERE job_id = ?1 OR group_id = ?1)"
                            " ORDER BY id",
                            "i", (int64_t)selection->id)
            : db_query_once(kb, err, "SELECT id, line FROM decision ORDER BY id", "");
    struct decision decision;
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        status = decision_decode(&decision, db_text(row, 1), err) < 0
                     ? error_prefix(err, "%s: decision %s", kb->path.text, db_text(row, 0))
                     : selection->visit(selection->arg, &decision, err);
        if (status < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

int kb_decisions_each(struct kb *kb, const char *state_dir, uint32_t id, kb_decision_fn *visit,
                      void *arg, struct error *err)
{
    struct selection selection = {id, visit, arg};
    struct journal_cursor cursor;

    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status = read_cursor(kb, &cursor, err) < 0 ? -1 : visit_stored(kb, &selection, err);

    kb_view_end(kb);
    return status < 0 ? -1 : journal_read(state_dir, &cursor, visit_selected, &selection, err);
}

int kb_tagged_app(struct kb *kb, const struct job_record *job, char app[TAG_APP_SIZE],
                  struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT app FROM tag WHERE (job_id = ?1 OR label = ?1)"
                                 " AND (?2 = '' OR cluster = ?2) AND abs(time_s - ?3) <= ?4"
                                 " ORDER BY abs(time_s - ?3) LIMIT 1",
                                 "ssii", job->id, job->cluster, job->start_s, (int64_t)TAG_REACH_S);
    int found = db_row(kb, row, err);

    if (found <= 0)
        return found;
    text_copy(app, TAG_APP_SIZE, db_text(row, 0));
    sqlite3_reset(row);
    return *app != '\0';
}
