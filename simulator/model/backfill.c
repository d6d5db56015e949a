/* EASY backfill (Lifka 1995). As in Slurm, the policy is asked only about a job that could start,
 * and a job that it refuses reserves nothing. */
#include "simulator/model/backfill.h"

#include <math.h>
#include <string.h>

#include "simulator/model/jobs.h"

/* Jobs behind the first blocked one that a pass tries, like Slurm's bf_max_job_test. */
#define BACKFILL_DEPTH 500

/* The nodes reserved for the first job that does not fit. */
struct backfill_reservation {
    double start_s;
    uint32_t spare_nodes; /* that it leaves free then */
    size_t tried;
};

static double limit_ends_s(const struct sim_job *run)
{
    return run->outcome.start_s + run->limit_s;
}

static struct backfill_reservation reserve(const struct sim_state *cluster,
                                           const struct sim_job *blocked)
{
    uint32_t nodes = cluster->free_nodes;
    double start_s = cluster->now_s;

    for (size_t i = 0; nodes < blocked->nodes; i++) {
        nodes += cluster->running[i]->nodes;
        start_s = fmax(start_s, limit_ends_s(cluster->running[i]));
    }
    admission_reserved(cluster->admission, blocked->index, start_s, cluster->now_s);
    return (struct backfill_reservation){start_s, nodes - blocked->nodes, 0};
}

static bool is_admitted(struct sim_state *cluster, struct sim_job *run)
{
    int cause;

    if (admission_admits(cluster->admission, run->index, cluster->now_s, &cause))
        return true;
    if (run->first_refused_s == 0) {
        run->first_refused_s = cluster->now_s;
        run->outcome.cause = cause;
    }
    run->outcome.delay_s = cluster->now_s - run->first_refused_s;
    return false;
}

static bool has_queued_sibling(const struct sim_state *cluster, const struct sim_job *run)
{
    for (size_t i = 0; run->job->group_id && i < cluster->queued; i++) {
        if (cluster->queue[i]->job->group_id == run->job->group_id)
            return true;
    }
    return false;
}

static int start(struct sim_state *cluster, size_t position)
{
    struct sim_job *run = cluster->queue[position];
    size_t slot = cluster->running_count++;

    memmove(cluster->queue + position, cluster->queue + position + 1,
            (--cluster->queued - position) * sizeof(struct sim_job *));
    for (; slot > 0 && limit_ends_s(cluster->running[slot - 1]) > cluster->now_s + run->limit_s;
         slot--)
        cluster->running[slot] = cluster->running[slot - 1];
    cluster->running[slot] = run;
    cluster->free_nodes -= run->nodes;
    admission_started(cluster->admission, run->index, cluster->now_s,
                      run->job->known && has_queued_sibling(cluster, run));
    return run_start(cluster, run);
}

int cluster_schedule(struct sim_state *cluster)
{
    struct backfill_reservation reserved = {.start_s = INFINITY};
    uint32_t refused_group = 0; /* Slurm tries no more tasks of an array once one fails */

    admission_review(cluster->admission, cluster->now_s);
    for (size_t i = 0; i < cluster->queued && reserved.tried < BACKFILL_DEPTH;) {
        struct sim_job *run = cluster->queue[i];
        bool outlasts = cluster->now_s + run->limit_s > reserved.start_s;

        if (refused_group && run->job->group_id == refused_group) {
            i++;
        } else if (run->nodes > cluster->free_nodes ||
                   (outlasts && run->nodes > reserved.spare_nodes)) {
            if (isinf(reserved.start_s))
                reserved = reserve(cluster, run);
            reserved.tried++;
            i++;
        } else if (!is_admitted(cluster, run)) {
            refused_group = run->job->group_id;
            i++;
        } else {
            reserved.spare_nodes -= outlasts ? run->nodes : 0;
            if (start(cluster, i) < 0)
                return -1;
        }
    }
    return 0;
}
