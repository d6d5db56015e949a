/* EASY backfill (Lifka 1995). As in Slurm, the policy is asked only about a job that could start,
 * and a job that it refuses reserves nothing. */
#include "simulator/model/backfill.h"

#include <math.h>

#include "simulator/model/admission.h"
#include "simulator/model/jobs.h"

/* Jobs behind the first blocked one that a pass tries, like Slurm's bf_max_job_test. */
#define BACKFILL_DEPTH 500
/* Refusals that end a quick pass, like its default_queue_depth. */
#define QUICK_DEPTH 100

/* The nodes reserved for the first job that does not fit. */
struct backfill_reservation {
    double start_s;
    uint32_t spare_nodes; /* that it leaves free then */
    size_t tried;
};

int backfill_enqueue(struct sim_state *cluster, struct sim_job *job)
{
    if (job->job->group_id) {
        struct pending_array *array =
            idmap_obtain(&cluster->arrays, job->job->group_id, sizeof *array);
        struct sim_job *before = array ? array->last : NULL;

        if (!array)
            return -1;
        array->last = job;
        array->tasks++;
        if (before) {
            before->next_task = job;
            return 0;
        }
    }
    *cluster->queue_end = job;
    cluster->queue_end = &job->next;
    return 0;
}

/* The next task takes its place, and has waited since the array was first refused. */
static void dequeue(struct sim_state *cluster, struct sim_job **link)
{
    struct sim_job *job = *link, *task = job->next_task;

    if (cluster->queue_end == &job->next)
        cluster->queue_end = task ? &task->next : link;
    *link = task ? task : job->next;
    if (!task) {
        idmap_remove(&cluster->arrays, job->job->group_id);
        return;
    }
    task->next = job->next;
    ((struct pending_array *)idmap_find(&cluster->arrays, job->job->group_id))->tasks--;
    if (job->first_refused_s > 0 && job->last_refused_s >= task->submit_s) {
        task->first_refused_s = fmax(job->first_refused_s, task->submit_s);
        task->last_refused_s = job->last_refused_s;
        task->outcome.cause = job->outcome.cause;
    }
}

/* Takes jobs off the heap until there are nodes enough. They are then put back. */
static struct backfill_reservation reserve(struct sim_state *cluster, struct sim_job *blocked)
{
    uint32_t nodes = cluster->free_nodes;
    double start_s = cluster->now_s;
    struct sim_job *taken = NULL;

    while (nodes < blocked->nodes) {
        struct sim_job *job = heap_first(&cluster->by_limit);

        nodes += job->nodes;
        start_s = fmax(start_s, job->progress->limit.key);
        heap_remove(&cluster->by_limit, &job->progress->limit);
        job->next = taken;
        taken = job;
    }
    for (; taken; taken = taken->next)
        heap_set(&cluster->by_limit, &taken->progress->limit, taken->progress->limit.key);
    admission_reserved(cluster->admission, blocked, start_s);
    return (struct backfill_reservation){start_s, nodes - blocked->nodes, 0};
}

static bool is_admitted(struct sim_state *cluster, struct sim_job *job)
{
    int cause;

    if (admission_admits(cluster->admission, job, &cause))
        return true;
    if (job->first_refused_s == 0) {
        job->first_refused_s = cluster->now_s;
        job->outcome.cause = cause;
    }
    job->last_refused_s = cluster->now_s;
    return false;
}

static int start(struct sim_state *cluster, struct sim_job **link)
{
    struct sim_job *job = *link;

    job->outcome.delay_s = job->last_refused_s - job->first_refused_s;
    if (sim_job_start(cluster, job) < 0 || admission_started(cluster->admission, job) < 0)
        return -1;
    dequeue(cluster, link);
    return 0;
}

int backfill_schedule(struct sim_state *cluster, bool quick)
{
    struct backfill_reservation reserved = {.start_s = INFINITY};
    size_t refusals = 0;

    for (struct sim_job **link = &cluster->queue;
         *link && reserved.tried < BACKFILL_DEPTH && !(quick && refusals == QUICK_DEPTH);) {
        struct sim_job *job = *link;
        bool outlasts = cluster->now_s + job->limit_s > reserved.start_s;

        if (job->nodes > cluster->free_nodes || (outlasts && job->nodes > reserved.spare_nodes)) {
            if (isinf(reserved.start_s))
                reserved = reserve(cluster, job);
            if (cluster->free_nodes == 0)
                break;
            reserved.tried++;
            link = &job->next;
        } else if (!is_admitted(cluster, job)) {
            refusals++;
            link = &job->next;
        } else {
            reserved.spare_nodes -= outlasts ? job->nodes : 0;
            if (start(cluster, link) < 0)
                return -1;
        }
    }
    return 0;
}
