/* The gate's private memory, and the thread that keeps it fresh and publishes it. */
#pragma once

#include "common/idmap.h"
#include "plugin/declared.h"
#include "plugin/uid_index.h"
#include "policy/gate.h"

/* What hooks may use between gate_state_lock and gate_state_unlock. */
struct gate_state {
    struct gate *gate;
    struct uid_index *uid_index;   /* NULL without a valid snapshot or history */
    const struct control *control; /* NULL until the thread's first round */
    enum gate_mode mode;
    struct policy_settings policy;
    struct declared_limits limits;
    struct idmap planned;   /* the groups in backfill's last plan */
    struct idmap qos_names; /* copies by id, since Slurm guards its own by another lock */
    struct idmap queued;    /* see queued_nodes.h */
    char user[16];          /* the uid of the job that was last described */
    bool queue_changed;     /* a job was submitted or has ended since the thread last looked */
    double now_s;           /* when the lock was taken */
    bool active;            /* false in mode off */
    bool needs_rescan; /* the mode or the snapshot has changed since job_list was last walked */
};

/* Starts the thread, and logs that `role` has started. NULL, after a log line, on failure. */
struct gate_state *gate_state_open(const char *role);
void gate_state_close(struct gate_state *state);

/* Nobody holds this lock across I/O. The thread never takes one of Slurm's locks under it. */
void gate_state_lock(struct gate_state *state);
void gate_state_unlock(struct gate_state *state);

/* Queues a decision for the journal and, unless it is a start, for the log. */
void gate_state_record(struct gate_state *state, const struct decision *decision);
void gate_state_record_tag(struct gate_state *state, const struct tag *tag);

/* Has the delayed list rewritten in the thread's next round. */
void gate_state_republish(struct gate_state *state);

static inline bool gate_state_enforcing(const struct gate_state *state)
{
    return state->active && state->mode == MODE_ENFORCE;
}
