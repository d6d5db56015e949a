/* The documented views and functions, which `iogate query` and the Darshan analyses share. For this
 * folder only. They belong to a handle, not to the file, so changing one needs no migration. */
#pragma once

#include "common/bitmap.h"
#include "knowledgebase/db/db.h"

/* Does nothing the second time. */
int views_install(struct kb *kb, struct error *err);

/* percentile, bin and the bitmap functions. */
int views_install_functions(struct kb *kb, struct error *err);

/* A function's argument as a set, which borrows its bytes. NULL is the empty set. */
struct bitmap views_bitmap(sqlite3_value *value);

/* "0,3,4", for sqlite3_free; NULL for the empty set. */
char *views_bitmap_text(struct bitmap set);
