/* One decision about one heavy job, with all that is needed to explain it later. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "statefiles/pattern.h"

enum gate_mode {
    MODE_ADVISE,
    MODE_OFF,
    MODE_ENFORCE,
};

enum decision_cause {
    CAUSE_WITHIN_LIMIT, /* run */
    CAUSE_BUSY,         /* delay */
    CAUSE_NO_DATA,      /* run: failing open */
    CAUSE_MAX_DELAY,    /* run */
    CAUSE_TOO_MANY,     /* run: more jobs wait than are allowed to */
    CAUSE_RELEASED,     /* run: by an administrator */
    CAUSE_EXEMPT,       /* run */
    CAUSE_CONTENTION,   /* delay: it would stall more node-hours than its wait idles */
    CAUSE_STAGGER,      /* delay: briefly, so that its I/O misses that of jobs just started */
    CAUSE_DRAIN,        /* delay: the bandwidth is reserved for a wide job */
    CAUSE_METADATA,     /* delay: load and limit are then shares of the metadata capacity */
    CAUSE_BACKLOG,      /* run: so many wait that there would be less room later */
    CAUSE_SLOW_START,   /* delay: its campaign has not been measured yet */
    CAUSE_FAIR_SHARE,   /* delay: a user who has less of the budget goes first */
    CAUSE_SHARE_CAP,    /* delay: its user or account has all of the file system that it may */
    CAUSE_SPACING,      /* delay: failing open, and the waiting jobs go one after another */
    CAUSE_LIGHT,        /* run: it uses too little to wait for anything */
    CAUSE_UNKNOWN,      /* in a record of a later release; stays last */
};

enum decision_event {
    EVENT_DECIDED, /* the first decision about a pending job, or a changed one */
    EVENT_STARTED, /* the last decision before it started */
};

/* The enums are ints here, and are stored by name. */
struct decision {
    double time_s;
    int event;
    int mode; /* for this job: advise where enforcement has not been rolled out */
    uint32_t job_id;
    uint32_t group_id; /* the array or heterogeneous job that it belongs to, else job_id */
    bool is_task;
    uint32_t task_id; /* with is_task */
    bool delay;
    int cause;
    char cause_word[RECORD_WORD_SIZE];
    char rule[16];
    char note[160]; /* why data is missing, or which exemption applies */
    struct pattern pattern;
    double load;          /* the score that was compared with the limit; NAN without data */
    double measured_load; /* the same from the load table alone */
    double limit;
    int osts;
    int unknown_osts;
    int starting_jobs;       /* heavy jobs charged on top of the table */
    int ending_jobs;         /* heavy jobs taken off it */
    double first_delayed_s;  /* 0 if it never waited */
    double latest_release_s; /* 0 if it never waited */
    uint32_t campaign_id;    /* in the delayed list: the group_id of its campaign's first job */
    int campaign_jobs;       /* of its campaign that wait, itself included; 0 from b31568f */
    int campaign_running;    /* of its campaign that run */
    char measured_by[16];    /* with BASIS_RUNNING: job_stats, sstat or OST load */
    /* The default rule's figures. All zero under another rule, or without data. */
    double slowdown;           /* expected of its I/O */
    double tolerated_slowdown; /* up to which no job waits for contention */
    double stalled_nodes; /* node-hours that it and others would lose, for each hour that it runs */
    double idled_nodes;   /* node-hours that each hour of its wait is taken to cost */
    double metadata_load; /* spoken for, as a share of the capacity; 0 if it makes few operations */
    double idle_cost;     /* the share of its nodes that its wait is taken to leave idle */
    double due_in_s;      /* until the gap, the wide job's start, or the next step of slow start or
                             spacing */
    int running_jobs;     /* heavy ones on its OSTs */
    int waiting_jobs;     /* that the gate delays for them */
    int full_osts;        /* left out of `osts`, because new files avoid them */
    char slow_ost[TARGET_NAME_SIZE]; /* the busiest of its OSTs, if that is a slow one */
};

extern const char *const gate_mode_names[];
extern const char *const decision_cause_names[];
extern const char *const decision_event_names[];
extern const struct field decision_fields[];

const char *decision_cause_name(const struct decision *decision);

/* Whether the gate acts on the decision, rather than only advising. */
bool decision_enforced(const struct decision *decision);

/* Whether the job must not start now. */
bool decision_blocks_start(const struct decision *decision);

/* One line of text without its newline, for the journal and the knowledge base. Free it. */
char *decision_encode(const struct decision *decision);

/* Release 0.1 stored no basis. A pattern of its without runs is BASIS_UNKNOWN: pinned or declared.
 */
int decision_decode(struct decision *decision, const char *line, struct error *err);
