/* The spool folder. Its source checks each complete file and shows it to the load table, then moves
 * it to taken/, where it waits on disk for the recorder. A bad file goes to rejected/. */
#pragma once

#include <limits.h>

#include "common/records.h"
#include "knowledgebase/kb.h"

#define SPOOL_TAKEN "taken"
#define SPOOL_REJECTED "rejected"

struct spool_file {
    char name[NAME_MAX + 1];
    int64_t written_ms;
    bool empty;
};

struct spool_files {
    char folder[PATH_MAX / 2];
    struct spool_file *items; /* oldest first */
    size_t count, capacity;
};

struct spool_path {
    char text[PATH_MAX];
};

struct spool_path spool_path(const char *folder, const char *name);

/* Lists `files->folder`, but for temporary names. Free the items. */
int spool_list(struct spool_files *files, struct error *err);

/* `timezone` may be empty. Counters without a time get the file's. */
int spool_read(const char *path, struct spool_file *file, const char *timezone,
               const struct record_sink *sink, struct error *err);

/* Moves the file into the subfolder `part`. */
int spool_move(const char *path, const char *name, const char *folder, const char *part,
               struct error *err);

/* Stores the files in `folder`'s taken/, and only then removes them. */
int spool_store(const char *folder, const char *timezone, struct kb *kb, struct error *err);
