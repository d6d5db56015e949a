/* Could a job start this instant? Idle nodes do not tell: nodes are shared, and jobs preempt. */
#include "plugin/will_run.h"

#include "plugin/features.h"

/* The nodes that the job may have, whatever it needs of them. NULL if it may have none. */
static bitstr_t *available_nodes(job_record_t *job, bitstr_t *taken, compat_cores *reserved)
{
    bitstr_t *nodes = compat_unreserved_nodes(job, reserved);

    if (!nodes)
        return NULL;
    bit_and(nodes, job->part_ptr->node_bitmap);
    bit_and(nodes, avail_node_bitmap);
    if (job->details->exc_node_bitmap)
        bit_and_not(nodes, job->details->exc_node_bitmap);
    if (taken)
        bit_and_not(nodes, taken);
    return nodes;
}

/* Narrows `nodes` to those that suit the job. False if they are too few. */
static bool keep_usable(job_record_t *job, bitstr_t *nodes, uint32_t least)
{
    bitstr_t *required = job->details->req_node_bitmap;

    filter_by_node_owner(job, nodes);
    return job_req_node_filter(job, nodes, true) == SLURM_SUCCESS &&
           (!required || bit_super_set(required, nodes)) && (uint32_t)bit_set_count(nodes) >= least;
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

/* Narrows `usable`, and returns the nodes of it that the job would get, or NULL. */
static bitstr_t *pick_nodes(struct will_run_cache *cache, job_record_t *job, bitstr_t *usable,
                            const struct compat_node_counts *counts, compat_cores *reserved)
{
    bitstr_t *choices[FEATURES_MAX_CHOICES];
    compat_list preemptees;
    bitstr_t *picked;

    if (!keep_usable(job, usable, counts->least))
        return NULL;
    picked = place(job, usable, counts, NULL, reserved);
    if (picked && features_choices(job, choices) == 1 && !choices[0])
        will_run_cache_add(cache, job, counts, usable, picked);
    /* Only now, since finding the preemptable jobs walks every job. */
    preemptees = picked ? NULL : slurm_find_preemptable_jobs(job);
    if (preemptees)
        picked = place(job, usable, counts, preemptees, reserved);
    FREE_NULL_LIST(preemptees);
    return picked;
}

/* On how many nodes the job would start, or 0. A component adds its nodes to `taken`. */
static uint32_t test_job(struct will_run_cache *cache, job_record_t *job, bitstr_t **taken)
{
    struct compat_node_counts counts;
    compat_cores reserved = {0};
    bitstr_t *available;
    bitstr_t *picked = NULL;
    uint32_t count = 0;

    if (!job->details || !job->part_ptr || !job->part_ptr->node_bitmap ||
        !count_nodes(job, &counts))
        return 0;
    available = available_nodes(job, *taken, &reserved);
    if (available && !(count = will_run_cache_find(cache, job, &counts, available)))
        picked = pick_nodes(cache, job, available, &counts, &reserved);
    if (picked) {
        count = bit_set_count(picked);
        if (*taken)
            bit_or(picked, *taken);
        FREE_NULL_BITMAP(*taken);
        *taken = picked;
    }
    FREE_NULL_BITMAP(available);
    compat_cores_free(&reserved);
    return count;
}

bool will_run_now(struct will_run_cache *cache, const struct components *components,
                  struct node_range nodes[JOBREC_MAX_COMPONENTS])
{
    bitstr_t *taken = NULL;
    bool fits = true;

    for (size_t i = 0; fits && i < components->count; i++) {
        nodes[i].least = nodes[i].most = test_job(cache, components->jobs[i], &taken);
        fits = nodes[i].least > 0;
    }
    FREE_NULL_BITMAP(taken);
    return fits;
}
