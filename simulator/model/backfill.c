/* EASY backfill (Lifka 1995). As in Slurm, the policy is asked only about a job that could start,
 * and a job that it refuses reserves nothing. */
#include <math.h>
#include <string.h>

#include "simulator/model/cluster_model.h"

/* Jobs behind the first blocked one that a pass tries, like Slurm's bf_max_job_test. */
#define BACKFILL_DEPTH 500

/* The promise to the first job that does not fit. */
struct reservation {
    double start_s;
    uint32_t spare_nodes; /* that it leaves free then */
    size_t tried;
};

static double limit_ends_s(const struct run *run)
{
    return run->outcome.start_s + run->limit_s;
}

static struct reservation reserve(const struct cluster *cluster, const struct run *blocked)
{
    uint32_t nodes = cluster->free_nodes;
    double start_s = cluster->now_s;

    for (size_t i = 0; nodes < blocked->nodes; i++) {
        nodes += cluster->running[i]->nodes;
        start_s = fmax(start_s, limit_ends_s(cluster->running[i]));
    }
    admission_reserved(cluster->keeper, blocked->index, start_s, cluster->now_s);
    return (struct reservation){start_s, nodes - blocked->nodes, 0};
}

static bool is_admitted(struct cluster *cluster, struct run *run)
{
    int cause;

    if (admission_admits(cluster->keeper, run->index, cluster->now_s, &cause))
        return true;
    if (run->first_refused_s == 0) {
        run->first_refused_s = cluster->now_s;
        run->outcome.cause = cause;
    }
    run->outcome.delay_s = cluster->now_s - run->first_refused_s;
    return false;
}

static bool has_queued_sibling(const struct cluster *cluster, const struct run *run)
{
    for (size_t i = 0; run->job->group_id && i < cluster->queued; i++) {
        if (cluster->queue[i]->job->group_id == run->job->group_id)
            return true;
    }
    return false;
}

static int start(struct cluster *cluster, size_t place)
{
    struct run *run = cluster->queue[place];
    size_t slot = cluster->running_count++;

    memmove(cluster->queue + place, cluster->queue + place + 1,
            (--cluster->queued - place) * sizeof(struct run *));
    for (; slot > 0 && limit_ends_s(cluster->running[slot - 1]) > cluster->now_s + run->limit_s;
         slot--)
        cluster->running[slot] = cluster->running[slot - 1];
    cluster->running[slot] = run;
    cluster->free_nodes -= run->nodes;
    admission_started(cluster->keeper, run->index, cluster->now_s,
                      run->job->known && has_queued_sibling(cluster, run));
    return run_start(cluster, run);
}

int cluster_schedule(struct cluster *cluster)
{
    struct reservation promise = {.start_s = INFINITY};
    uint32_t refused_group = 0; /* Slurm tries no more tasks of an array once one fails */

    admission_review(cluster->keeper, cluster->now_s);
    for (size_t i = 0; i < cluster->queued && promise.tried < BACKFILL_DEPTH;) {
        struct run *run = cluster->queue[i];
        bool outlasts = cluster->now_s + run->limit_s > promise.start_s;

        if (refused_group && run->job->group_id == refused_group) {
            i++;
        } else if (run->nodes > cluster->free_nodes ||
                   (outlasts && run->nodes > promise.spare_nodes)) {
            if (isinf(promise.start_s))
                promise = reserve(cluster, run);
            promise.tried++;
            i++;
        } else if (!is_admitted(cluster, run)) {
            refused_group = run->job->group_id;
            i++;
        } else {
            promise.spare_nodes -= outlasts ? run->nodes : 0;
            if (start(cluster, i) < 0)
                return -1;
        }
    }
    return 0;
}
