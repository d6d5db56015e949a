/* The controller's jobs, as `squeue` prints them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

enum queued_state {
    QUEUED_PENDING,
    QUEUED_RUNNING,
    QUEUED_ENDED, /* or suspended: it does no I/O now */
};

/* No string is NULL. */
struct queued_job {
    uint32_t id;
    uint32_t group_id; /* its array or heterogeneous job, else `id` */
    uint32_t tasks;    /* more than 1 for the pending part of an array */
    uint32_t nodes;    /* while pending, the least that it needs */
    enum queued_state state;
    bool eligible; /* not held, and not waiting for another job or for its begin time */
    bool batch;
    double priority;
    double start_s; /* these four are 0 where there is none; the first two, expected if to come */
    double end_s;
    double limit_s;
    double deadline_s;
    const char *task_ids; /* such as 3 or 4-99%10; empty outside an array */
    const char *user, *name, *qos, *account, *reservation, *reason, *system_comment;
    const char *partitions; /* while pending, all that it asked for, with commas */
};

struct queue {
    struct queued_job *jobs;
    size_t count;
    char *text; /* that the strings point into */
};

/* Clears the SQUEUE_ variables of this process, which would hide jobs. A program calls it before it
 * starts threads that run squeue. */
int squeue_prepare(struct error *err);

/* Runs squeue. Release `queue` after a failure too. */
int squeue_read(struct queue *queue, struct error *err);
/* The same with a time-out of the caller's. `stop_fd` is subprocess.h's. */
int squeue_read_within(struct queue *queue, double timeout_s, const int *stop_fd,
                       struct error *err);

/* Cuts `queue->text`, in which `separator` ends each field, into its jobs. */
int squeue_split(struct queue *queue, const char *separator, struct error *err);

void squeue_release(struct queue *queue);

/* The parts of a job, an array or a heterogeneous job that run or are still to run. */
struct queue_selection {
    const struct queued_job *first; /* NULL if there are none */
    uint32_t *running;              /* their ids, ascending; free it after a failure too */
    size_t running_count;
    double nodes; /* of those that run */
};

/* `task_id` picks one running task of the array `job_id`, unless it is UINT32_MAX. */
int squeue_select(const struct queue *queue, uint32_t job_id, uint32_t task_id,
                  struct queue_selection *selected, struct error *err);
