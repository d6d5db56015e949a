/* One record of Slurm's accounting, as text, into a run. */
#pragma once

#include "readers/format.h"

enum sacct_field {
    SACCT_ID,
    SACCT_ID_RAW,
    SACCT_CLUSTER,
    SACCT_USER,
    SACCT_NAME,
    SACCT_ACCOUNT,
    SACCT_PARTITION,
    SACCT_QOS,
    SACCT_RESERVATION,
    SACCT_STATE,
    SACCT_NODES,
    SACCT_SUBMIT,
    SACCT_ELIGIBLE,
    SACCT_START,
    SACCT_END,
    SACCT_ELAPSED,
    SACCT_SUSPENDED,
    SACCT_LIMIT,
    SACCT_USAGE_IN,
    SACCT_USAGE_OUT,
    SACCT_MEAN_READ,
    SACCT_MEAN_WRITE,
    SACCT_TASKS,
    SACCT_FIELD_COUNT,
};

/* A field that the log does not have is "". */
struct sacct_job {
    const char *fields[SACCT_FIELD_COUNT];
    bool has_end;      /* without an End column, Start and Elapsed give the end */
    bool lacks_users;  /* the log has no User column */
    bool nodes_listed; /* SACCT_NODES names the hosts, for lack of their count */
};

/* Delivers the run or the step's I/O, or counts why it is neither. */
int sacct_job_add(struct reading *reading, const struct sacct_job *job, struct error *err);

/* Whether its times and node count can be read: a test of how a row was split. */
bool sacct_job_is_plausible(struct reading *reading, const struct sacct_job *job);

/* [D-]HH:MM:SS, MM:SS, or a bare number of `unit_s`. 0 for UNLIMITED and other words. */
int64_t sacct_duration_s(const char *text, int64_t unit_s);
