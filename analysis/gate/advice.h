/* What the gate would say of each pending heavy job, worked out from the queue alone. */
#pragma once

#include "policy/gate.h"
#include "policy/match.h"
#include "readers/slurm/squeue.h"

/* Of an array, at most this many tasks are judged. */
#define ADVICE_MAX_TASKS 10000

struct advice {
    const struct queued_job *job;
    struct decision decision; /* about the job, or its first task */
    uint32_t tasks_to_run;
};

struct advice_input {
    const struct queue *queue;
    const struct snapshot *snapshot; /* this or the next may be NULL */
    const struct io_history *history;
    const struct control *control; /* its mode and roll-out do not count */
    const struct load_view *load;  /* or NULL, and `load_problem` says why */
    const char *load_problem;
    double now_s;
    bool alone; /* judge each job as if no other pending one were to start */
};

/* Goes through the queue by priority. Running jobs are charged, and so is each eligible one that
 * is told to run: following all of the advice at once is safe. Free *advice. */
int advice_give(const struct advice_input *input, struct advice **advice, size_t *count,
                struct error *err);
