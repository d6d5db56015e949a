/* Books ahead the wide heavy jobs that backfill has planned. */
#include "plugin/backfill_plan.h"

#include "plugin/jobrec.h"

static int book(void *item, void *arg)
{
    job_record_t *job = item;
    struct gate_state *books = arg;
    struct node_range allowed;
    struct pattern pattern;
    struct gate_job expected;
    uint32_t nodes;

    if (!job->sched_nodes || !IS_JOB_PENDING(job) || job->start_time == 0)
        return 0;
    allowed = jobrec_requested_nodes(job);
    if (!jobrec_recognise(books, job, allowed, &pattern))
        return 0;
    nodes = jobrec_likely_nodes(allowed, &pattern);
    if (!jobrec_is_wide(books, job, nodes))
        return 0;
    expected = jobrec_describe(books, job, &pattern, nodes);
    gate_expect(books->gate, &expected, (double)job->start_time, books->now_s);
    idmap_obtain(&books->planned, expected.group_id, 1);
    return 0;
}

void backfill_plan_renew(struct gate_state *books)
{
    struct idmap before = books->planned;

    books->planned = (struct idmap){0};
    if (books->active && books->uid_index && job_list)
        list_for_each(job_list, book, books);
    /* The booking of a job that still competes for nodes is left to lapse: its wait must stay. */
    for (size_t i = 0; i < before.count; i++) {
        uint32_t id = before.entries[i].id;

        if (!idmap_find(&books->planned, id) &&
            !jobrec_is_eligible(find_job_record(id), books->now_s))
            gate_forget(books->gate, id);
    }
    idmap_clear(&before);
}
