/* The knowledge base: one SQLite file in the state folder. A handle serves one thread. */
#pragma once

#include "common/error.h"
#include "common/settings.h"

/* The copy that db/frozen.h makes. It is read where a folder has no live knowledge base. */
#define KB_FROZEN_FILE "frozen.db"

/* A record that is dated this far ahead is from a wrong clock or time zone. */
#define KB_FUTURE_S 600

struct kb;

enum kb_access {
    KB_READ,  /* creates nothing: where there is no knowledge base, an empty one is seen */
    KB_WRITE, /* creates the folder and the file */
};

/* A NULL `state_dir` gives a private one in memory. A reader migrates an older schema too: in place
 * if it may write the file, else in a private copy. */
struct kb *kb_open(const char *state_dir, enum kb_access access,
                   const struct history_settings *history, struct error *err);
void kb_close(struct kb *kb);

/* kb_open, for the schema that `migrations` build, as db/schema.h describes them. */
struct kb *kb_open_schema(const char *const *migrations, const char *state_dir,
                          enum kb_access access, const struct history_settings *history,
                          struct error *err);

/* Another handle, to read the same knowledge base on another thread. NULL if it is in memory or
 * cannot be opened. */
struct kb *kb_open_reader(const struct kb *kb);

/* For a program that is ending: from `steady_s` (clock_steady_s) on, none of its handles waits for
 * another program's lock. Any thread may call it. */
void kb_stop_waiting(double steady_s);

/* Between these, every read sees the same state, whatever others commit. They nest. The handle
 * cannot write meanwhile. */
int kb_view_begin(struct kb *kb, struct error *err);
void kb_view_end(struct kb *kb);
