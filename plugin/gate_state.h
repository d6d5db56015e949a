/* The gate's private memory, and the thread that keeps it fresh and publishes it. */
#pragma once

#include "common/idmap.h"
#include "plugin/declared.h"
#include "plugin/uid_index.h"
#include "policy/gate.h"

/* What hooks may use between books_lock and books_unlock. */
struct books {
    struct gate *gate;
    struct catalog *catalog; /* NULL without a sound snapshot */
    enum gate_mode mode;
    struct policy_settings policy;
    struct declared_limits limits;
    struct idmap planned; /* the groups that plans.h has booked */
    double now_s;         /* when the lock was taken */
    bool active;          /* false in mode off, and while the thread hangs: every job is admitted */
    bool needs_rescan;    /* the mode or the catalog has changed since job_list was last walked */
};

/* Starts the thread, and logs that `role` has started. NULL, after a log line, on failure. */
struct books *books_open(const char *role);
void books_close(struct books *books);

/* Nobody holds this lock across I/O, or while waiting for one of Slurm's. */
void books_lock(struct books *books);
void books_unlock(struct books *books);

/* Queues a decision for the journal and, unless it is a start, for the log. */
void books_record(struct books *books, const struct decision *decision);
void books_record_tag(struct books *books, const struct tag *tag);

/* Has the delayed list rewritten in the thread's next round. */
void books_touch(struct books *books);

static inline bool books_enforcing(const struct books *books)
{
    return books->active && books->mode == MODE_ENFORCE;
}
