/* Adds records, all or nothing. They are staged, then published in one short transaction, so
 * other writers never wait for a long import. Adding what is there already changes nothing. */
#pragma once

#include <stddef.h>

#include "common/records.h"
#include "knowledgebase/import/counts.h"
#include "knowledgebase/kb.h"

struct kb_import;

/* A handle runs one import at a time. */
struct kb_import *kb_import_begin(struct kb *kb, struct error *err);

/* Lets this import win over what is stored: it replaces each target's samples in the times that it
 * covers, and the runs, logs and probes that it has too. Call it before the first record. */
void kb_import_replace(struct kb_import *import);

/* Takes records in any order. */
struct record_sink kb_import_sink(struct kb_import *import);

/* Once only. `counts` may be NULL. What it acknowledges is on disk. */
int kb_import_commit(struct kb_import *import, struct kb_import_counts *counts, struct error *err);

/* Discards whatever was not committed. */
void kb_import_destroy(struct kb_import *import);
