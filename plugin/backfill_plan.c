/* Tells the gate of the wide heavy jobs that backfill has planned. */
#include "plugin/backfill_plan.h"

#include "plugin/jobrec.h"

static int add_planned_job(void *item, void *arg)
{
    job_record_t *job = item;
    struct gate_state *state = arg;
    struct node_range nodes;
    struct pattern pattern;
    struct gate_job expected;

    if (!job->sched_nodes || !IS_JOB_PENDING(job) || job->start_time == 0)
        return 0;
    nodes = jobrec_planned_nodes(job);
    if (!jobrec_is_wide(state, job, nodes.least) || !jobrec_recognise(state, job, nodes, &pattern))
        return 0;
    expected = jobrec_describe(state, job, &pattern, nodes.least);
    gate_expect(state->gate, &expected, (double)job->start_time, state->now_s);
    idmap_obtain(&state->planned, expected.group_id, 1);
    return 0;
}

void backfill_plan_renew(struct gate_state *state)
{
    struct idmap before = state->planned;

    state->planned = (struct idmap){0};
    if (state->active && state->uid_index && job_list)
        list_for_each(job_list, add_planned_job, state);
    /* The plan of a job that still competes for nodes is left to expire: its wait must stay. */
    for (size_t i = 0; i < before.count; i++) {
        uint32_t id = before.entries[i].id;

        if (!idmap_find(&state->planned, id) &&
            !jobrec_is_eligible(find_job_record(id), state->now_s))
            gate_forget(state->gate, id);
    }
    idmap_clear(&before);
}
