/* The stored Darshan logs, with IOMiner's factors, and the server traffic to hold against them. */
#pragma once

#include <stdint.h>

#include "common/bitmap.h"
#include "knowledgebase/kb.h"

/* A row of the view darshan_jobs. A figure that does not apply is NAN. */
struct darshan_summary {
    int64_t log;
    char job[32];
    char program[128];
    double start_s, end_s;
    double processes, files;
    double read_bytes, write_bytes;
    double io_s; /* with any I/O under way */
    double slowest_s;
    double small, nonconsecutive, collective, ost_count, processes_per_ost; /* the five factors */
    double metadata; /* its share of the time spent in I/O calls */
};

/* Those of a job, or of all where `job` is NULL, that start in [from_s, to_s], by start. Free
 * *logs. */
int kb_darshan_logs(struct kb *kb, const char *job, double from_s, double to_s,
                    struct darshan_summary **logs, size_t *count, struct error *err);

/* The end of the newest log, or 0. */
int kb_darshan_last_s(struct kb *kb, double *last_s, struct error *err);

/* A row of the view darshan_files. Its pointers live only during the callback. */
struct darshan_file_row {
    const char *path, *mount;
    struct bitmap osts;
    double processes, read_bytes, write_bytes;
    double busy_s; /* in reads and writes, summed over the processes */
    double start_s, end_s, exclusive_s;
    double small, nonconsecutive;
};

typedef int kb_darshan_file_fn(void *arg, const struct darshan_file_row *file, struct error *err);

/* The longest exclusive time first. */
int kb_darshan_files(struct kb *kb, int64_t log, kb_darshan_file_fn *visit, void *arg,
                     struct error *err);

/* The file system that is mounted there: the configured one, else the one of that name, else the
 * only one with traffic. Else the mount point's last part. */
int kb_darshan_filesystem(struct kb *kb, const struct settings *settings, const char *mount,
                          char name[FILESYSTEM_NAME_SIZE], struct error *err);

struct ost_traffic {
    double read_bytes, write_bytes;
    double known_s; /* summed over the OSTs */
};

/* What some OSTs moved, or all where `osts` is NULL. An interval counts by its part in the range.
 */
int kb_ost_traffic(struct kb *kb, const char *filesystem, const struct bitmap *osts, double from_s,
                   double to_s, struct ost_traffic *sum, struct error *err);
