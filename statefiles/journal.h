/* The journal: decisions and users' tags, appended by the plugin thread, for iogated to move into
 * the knowledge base. It is bounded: a full file becomes journal.old, replacing the one before. */
#pragma once

#include "statefiles/decision.h"
#include "statefiles/tag.h"

#define JOURNAL_FILE_BYTES (16 << 20)

/* Creates the controller's folder if it can. One writer at a time. */
int journal_append(const char *state_dir, const struct decision *decisions, size_t count,
                   struct error *err);
int journal_append_tags(const char *state_dir, const struct tag *tags, size_t count,
                        struct error *err);

/* How far a reader has come. Zero means the oldest entry. */
struct journal_cursor {
    uint64_t file_id;
    uint64_t offset;
};

typedef int journal_visit_fn(void *arg, const struct decision *decision, struct error *err);
typedef int journal_tag_fn(void *arg, const struct tag *tag, struct error *err);

/* Visits the decisions after `cursor`, oldest first, and advances it. Damaged lines are skipped.
 * A journal that does not exist is empty. */
int journal_read(const char *state_dir, struct journal_cursor *cursor, journal_visit_fn *visit,
                 void *arg, struct error *err);

/* The same, with the tags among them. */
int journal_read_all(const char *state_dir, struct journal_cursor *cursor, journal_visit_fn *visit,
                     journal_tag_fn *visit_tag, void *arg, struct error *err);
