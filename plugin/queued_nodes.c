/* The nodes that pending jobs wait for. */
#include "plugin/queued_nodes.h"

#include "common/hash.h"

/* Enough to tell a long queue from none, at a cost that does not grow with it. */
#define MAX_COUNTED 1000

struct counting {
    struct idmap *counts;
    size_t jobs;
};

/* A partition's total has the uid NO_VAL. */
static uint64_t key_of(const job_record_t *job, uint32_t uid)
{
    return hash_bytes(hash_text(HASH_START, job->part_ptr->name), &uid, sizeof uid);
}

static void add(struct idmap *counts, uint64_t key, uint64_t nodes)
{
    uint64_t *count = idmap_obtain(counts, key, sizeof *count);

    if (count)
        *count += nodes;
}

static int count_job(void *item, void *arg)
{
    const job_record_t *job = item;
    struct counting *counting = arg;
    uint64_t nodes;

    if (!IS_JOB_PENDING(job) ||
        (job->state_reason != WAIT_RESOURCES && job->state_reason != WAIT_PRIORITY) ||
        !job->details || !job->part_ptr)
        return 0;
    nodes = (uint64_t)MAX(1, job->details->min_nodes) *
            (job->array_recs ? MAX(1, job->array_recs->task_cnt) : 1);
    add(counting->counts, key_of(job, NO_VAL), nodes);
    add(counting->counts, key_of(job, job->user_id), nodes);
    return ++counting->jobs < MAX_COUNTED ? 0 : -1;
}

void queued_nodes_count(struct idmap *counts)
{
    idmap_clear(counts);
    if (job_list)
        list_for_each(job_list, count_job, &(struct counting){counts, 0});
}

uint32_t queued_nodes_beside(const struct idmap *counts, const job_record_t *job)
{
    const uint64_t *all =
        job->part_ptr && counts->count > 0 ? idmap_find(counts, key_of(job, NO_VAL)) : NULL;
    const uint64_t *own = all ? idmap_find(counts, key_of(job, job->user_id)) : NULL;

    return all ? (uint32_t)MIN(*all - (own ? MIN(*own, *all) : 0), UINT32_MAX) : 0;
}
