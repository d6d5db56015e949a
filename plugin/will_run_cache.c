/* Spares the will-run test of a delayed job in each pass. */
#include "plugin/will_run_cache.h"

#include "common/array.h"
#include "common/clock.h"
#include "common/hash.h"

/* What the hash leaves out, such as a node's new features or a topology, misleads for no longer.
 * The job then shows the gate's reason in place of Slurm's, and has no nodes planned for it. */
#define LIFE_S 300
#define MAX_PLACEMENTS 4096

struct placement {
    uint64_t request;
    bitstr_t *alike; /* the suitable nodes with the configuration of those picked */
    uint32_t count;
};

void will_run_cache_clear(struct will_run_cache *cache)
{
    for (size_t i = 0; i < cache->placements.count; i++)
        FREE_NULL_BITMAP(((struct placement *)cache->placements.entries[i].object)->alike);
    idmap_clear(&cache->placements);
    cache->cleared_s = clock_steady_s();
}

/* False if it matters which of the nodes the job gets, and not only how many. */
static bool nodes_are_interchangeable(const job_record_t *job)
{
    return !job->het_job_id && !job->details->req_node_bitmap && !job->details->contiguous &&
           !job->req_switch;
}

static uint64_t hash_request(const job_record_t *job, const struct compat_node_counts *counts)
{
    const __typeof__(*job->details) *details = job->details;
    const uint64_t numbers[] = {(uintptr_t)job->part_ptr, counts->least,
                                counts->wanted,           counts->most,
                                details->num_tasks,       details->min_cpus,
                                details->ntasks_per_node, details->cpus_per_task,
                                details->pn_min_cpus,     details->pn_min_memory,
                                details->pn_min_tmp_disk, details->core_spec};
    const char *const texts[] = {details->features,  details->features_use, job->tres_per_job,
                                 job->tres_per_node, job->tres_per_socket,  job->tres_per_task,
                                 job->cpus_per_tres, job->mem_per_tres};
    uint64_t hash = hash_bytes(HASH_START, numbers, sizeof numbers);

    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        hash = hash_text(hash, texts[i] ? texts[i] : "");
    return details->mc_ptr ? hash_bytes(hash, details->mc_ptr, sizeof *details->mc_ptr) : hash;
}

void will_run_cache_add(struct will_run_cache *cache, const job_record_t *job,
                        const struct compat_node_counts *counts, bitstr_t *usable, bitstr_t *picked)
{
    uint64_t request = hash_request(job, counts);
    uint32_t count = bit_set_count(picked);
    const node_record_t *first = count ? node_record_table_ptr[bit_ffs(picked)] : NULL;
    bitstr_t *alike = first && first->config_ptr ? first->config_ptr->node_bitmap : NULL;
    struct placement *placement;

    /* A job that got fewer nodes than it wants may get more next time. */
    if (!alike || !nodes_are_interchangeable(job) || count < counts->wanted ||
        !bit_super_set(picked, alike) || !bit_super_set(picked, idle_node_bitmap) ||
        cache->placements.count >= MAX_PLACEMENTS ||
        !(placement = idmap_obtain(&cache->placements, (uint32_t)request, sizeof *placement)))
        return;
    FREE_NULL_BITMAP(placement->alike);
    *placement = (struct placement){request, bit_copy(alike), count};
    bit_and(placement->alike, usable);
}

uint32_t will_run_cache_find(struct will_run_cache *cache, const job_record_t *job,
                             const struct compat_node_counts *counts, bitstr_t *available)
{
    uint64_t request = hash_request(job, counts);
    const struct placement *placement;
    bitstr_t *idle;
    uint32_t idle_count;

    if (clock_steady_s() - cache->cleared_s > LIFE_S)
        will_run_cache_clear(cache);
    placement = idmap_find(&cache->placements, (uint32_t)request);
    if (!placement || placement->request != request || !nodes_are_interchangeable(job) ||
        bit_size(placement->alike) != bit_size(available))
        return 0;
    idle = bit_copy(available);
    bit_and(idle, idle_node_bitmap);
    idle_count = bit_overlap(idle, placement->alike);
    FREE_NULL_BITMAP(idle);
    return idle_count >= placement->count ? placement->count : 0;
}
