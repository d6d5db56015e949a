/* Could a job start this instant? Idle nodes do not tell: nodes are shared, and jobs preempt. */
#include "plugin/will_run.h"

#include "plugin/features.h"

/* NULL if the job may use none. */
static bitstr_t *usable_nodes(job_record_t *job, bitstr_t *taken, compat_cores *reserved)
{
    bitstr_t *nodes = compat_unreserved_nodes(job, reserved);
    bitstr_t *required = job->details->req_node_bitmap;

    if (!nodes)
        return NULL;
    bit_and(nodes, job->part_ptr->node_bitmap);
    bit_and(nodes, avail_node_bitmap);
    if (job->details->exc_node_bitmap)
        bit_and_not(nodes, job->details->exc_node_bitmap);
    if (taken)
        bit_and_not(nodes, taken);
    filter_by_node_owner(job, nodes);
    if (job_req_node_filter(job, nodes, true) != SLURM_SUCCESS ||
        (required && !bit_super_set(required, nodes)))
        FREE_NULL_BITMAP(nodes);
    return nodes;
}

/* Slurm reports an accounting limit by rewriting the job's reason, which must stay as it is. */
static bool count_nodes(job_record_t *job, struct compat_node_counts *counts)
{
    uint32_t reason = job->state_reason;
    char *description = job->state_desc;
    uint32_t qos_flags = jobrec_qos_flags(job);
    int result;

    job->state_desc = NULL;
    result = get_node_cnts(job, qos_flags, job->part_ptr, &counts->least, &counts->wanted,
                           &counts->most);
    xfree(job->state_desc);
    job->state_desc = description;
    job->state_reason = reason;
    return result == SLURM_SUCCESS;
}

/* Narrows `nodes` to those that the select plugin picks. */
static bool select_among(job_record_t *job, bitstr_t *nodes,
                         const struct compat_node_counts *counts, compat_list preemptees,
                         compat_cores *reserved)
{
    bitstr_t *required = job->details->req_node_bitmap;
    time_t start_time = job->start_time;
    uint32_t total_cpus = job->total_cpus;
    uint64_t flags = job->bit_flags;
    bool fits;

    if ((uint32_t)bit_set_count(nodes) < counts->least ||
        (required && !bit_super_set(required, nodes)))
        return false;
    job->bit_flags |= TEST_NOW_ONLY;
    job->start_time = 0;
    /* A select plugin may also succeed with a later start. */
    fits =
        compat_will_run(job, nodes, counts, preemptees, reserved) && job->start_time <= time(NULL);
    job->start_time = start_time;
    job->total_cpus = total_cpus;
    job->bit_flags = flags;
    return fits;
}

/* The nodes of `usable` that the job would get, or NULL. */
static bitstr_t *place(job_record_t *job, bitstr_t *usable, const struct compat_node_counts *counts,
                       compat_list preemptees, compat_cores *reserved)
{
    bitstr_t *choices[FEATURES_MAX_CHOICES];
    size_t count = features_choices(job, choices);
    bitstr_t *picked = NULL;

    for (size_t i = 0; i < count && !picked; i++) {
        picked = bit_copy(usable);
        if (choices[i])
            bit_and(picked, choices[i]);
        if (!select_among(job, picked, counts, preemptees, reserved) ||
            !features_counts_met(job, picked))
            FREE_NULL_BITMAP(picked);
    }
    return picked;
}

static bitstr_t *pick_nodes(job_record_t *job, bitstr_t *taken)
{
    struct compat_node_counts counts;
    compat_cores reserved = {0};
    compat_list preemptees = NULL;
    bitstr_t *usable;
    bitstr_t *picked = NULL;

    if (!job->details || !job->part_ptr || !job->part_ptr->node_bitmap ||
        !count_nodes(job, &counts))
        return NULL;
    usable = usable_nodes(job, taken, &reserved);
    if (usable && (uint32_t)bit_set_count(usable) >= counts.least) {
        picked = place(job, usable, &counts, NULL, &reserved);
        /* Only now, since finding the preemptable jobs walks every job. */
        preemptees = picked ? NULL : slurm_find_preemptable_jobs(job);
        if (preemptees)
            picked = place(job, usable, &counts, preemptees, &reserved);
    }
    FREE_NULL_LIST(preemptees);
    FREE_NULL_BITMAP(usable);
    compat_cores_free(&reserved);
    return picked;
}

bool will_run_now(const struct components *components,
                  struct node_range nodes[JOBREC_MAX_COMPONENTS])
{
    bitstr_t *taken = NULL;
    size_t placed = 0;

    for (; placed < components->count; placed++) {
        bitstr_t *picked = pick_nodes(components->jobs[placed], taken);

        if (!picked)
            break;
        nodes[placed].least = nodes[placed].most = bit_set_count(picked);
        if (taken)
            bit_or(picked, taken);
        FREE_NULL_BITMAP(taken);
        taken = picked;
    }
    FREE_NULL_BITMAP(taken);
    return placed == components->count;
}
