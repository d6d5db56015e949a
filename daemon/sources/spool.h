/* The spool folder. Its source checks each complete file and shows it to the load table, then moves
 * it to taken/, where it waits on disk for the recorder. A bad file goes to rejected/. */
#pragma once

#include "knowledgebase/kb.h"

/* Stores the files in `folder`'s taken/, and only then removes them. `timezone` may be empty. */
int spool_store(const char *folder, const char *timezone, struct kb *kb, struct error *err);
