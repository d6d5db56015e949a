/* Who loads the storage: each job's rates in one window of time, and their sums by user or account.
 * Fill a zeroed struct top through top_sources.h, then rank it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "common/operations.h"

/* The names of rows that stand for no one job or Lustre id. */
#define TOP_NO_ID "(no job id)"
#define TOP_NO_JOB "(no job)"
#define TOP_HIDDEN "(other users)"

enum top_source {
    TOP_JOB_STATS,
    TOP_SSTAT,
    TOP_RUN_TOTALS,
};

extern const char *const top_source_names[];

/* The strings are the struct top's. Each is NULL if it is unknown, or differs within a group. */
struct top_row {
    uint32_t job_id;   /* JobIDRaw; 0 for what has no job, and for several */
    const char *label; /* as users know it: 123 or 120_3 */
    const char *user, *account;
    const char *name;       /* of the job; without a job, Lustre's id */
    const char *filesystem; /* of which it has the greatest share */
    size_t jobs;
    double nodes;
    double read_bytes_per_s, write_bytes_per_s, metadata_ops_per_s;
    double bytes_share, metadata_share; /* of that file system's load */
    double data_requests_per_s;
    double requested_bytes_per_s;             /* the bytes whose requests are counted */
    double operations_per_s[OPERATION_COUNT]; /* from the load table, only a job's commonest */
    bool hidden;
    bool in_queue; /* squeue showed it to this user */
};

struct top {
    struct top_row *rows;
    size_t count, capacity;
    enum top_source source;
    bool has_bytes, has_metadata; /* whether the source measures them */
    double from_s, to_s;          /* the window; from the load table, both are the reading's time */
    char **strings;
    size_t string_count, string_capacity;
};

/* For a source: a zeroed row, which lasts until the next call, and a copy of a text. NULL
 * when memory runs out; the second also for no text. */
struct top_row *top_add_row(struct top *top);
const char *top_keep_text(struct top *top, const char *text);

/* What a file system's targets count themselves; 0 where they do not. */
struct top_totals {
    const char *filesystem;
    double read_bytes_per_s, write_bytes_per_s, metadata_ops_per_s;
    double unnamed_ops_per_s; /* by top_unnamed_rate */
};

/* What job_stats leave of the MDTs' own rate; 0 if that is little enough to be noise. */
double top_unnamed_rate(double counted_ops_per_s, double named_ops_per_s);

/* Sets the shares of that file system's rows, of the totals or of their own sums if greater. Bytes
 * that the rows leave unexplained, and unnamed operations, get a row of their own. */
int top_set_shares(struct top *top, const struct top_totals *totals, struct error *err);

/* Ends a source's rows: sorts them by job, and counts each job in its first. */
void top_count_jobs(struct top *top);

/* Strips the rows that are not `user`'s, and that squeue did not show, of all that names them. */
void top_hide_others(struct top *top, const char *user);

enum top_grouping {
    TOP_BY_JOB,
    TOP_BY_USER,
    TOP_BY_ACCOUNT,
    TOP_BY_APPLICATION, /* user and name */
};

enum top_order {
    TOP_BYTES,
    TOP_METADATA,
};

/* Leaves one row for each job or group, heaviest first. */
void top_rank(struct top *top, enum top_grouping grouping, enum top_order order);

/* The user or the account of a group, or in parentheses why it has none. */
const char *top_group_name(const struct top_row *row, enum top_grouping grouping);

double top_bytes_per_s(const struct top_row *row);

/* NULL if none is known. */
const char *top_commonest_operation(const struct top_row *row);

struct top_text {
    char text[512];
};

/* Ranks by application, and words the first: "job 7 (untar) of ben, with 93% of the operations,
 * most often open". Empty if no row has any, or the first is that of requests without an id. The
 * text holds users' own. */
struct top_text top_metadata_cause(struct top *top);

void top_release(struct top *top);
