/* Asks Slurm's accounting for its jobs, by running sacct. */
#pragma once

#include "readers/reader.h"

struct sacct_query {
    int64_t from_s, to_s;
    bool only_ended;    /* in that time; much less work for slurmdbd than all that ran or waited */
    const int *stop_fd; /* as in struct subprocess */
};

/* Delivers every user's jobs and their steps' I/O: all steps of a job that ended in that time, some
 * of them twice. A program with threads calls squeue_prepare before it starts them. */
int sacct_run(const struct sacct_query *query, const struct record_sink *sink,
              struct reader_report *report, struct error *err);
