/* Slow OSTs: the counts of the evidence, and what the gate is told. */
#include "analysis/storage/stragglers.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/probe/quartiles.h"
#include "analysis/storage/straggler_evidence.h"
#include "common/array.h"
#include "common/order.h"
#include "knowledgebase/ost_health.h"
#include "knowledgebase/probes.h"

/* A shorter burst measures the caches and the latency, not the OST. */
#define CAPACITY_BURST_BYTES (64 << 20)

const char *const straggler_source_names[] = {"probe", "service", "darshan", NULL};

struct straggler_counts {
    struct stragglers *found; /* meanwhile: every OST, by source and name */
    size_t capacity;
    double now_s;
};

static int compare_entry(const struct straggler *entry, const struct target_name *target,
                         enum straggler_source source)
{
    return entry->source != source ? COMPARE(entry->source, source)
                                   : strcmp(entry->target.name, target->name);
}

static struct straggler *entry_of(struct straggler_counts *counts, const struct target_name *target,
                                  enum straggler_source source)
{
    struct stragglers *found = counts->found;
    size_t low = LOWER_BOUND(i, found->count, compare_entry(&found->items[i], target, source) < 0);

    if (low < found->count && compare_entry(&found->items[low], target, source) == 0)
        return &found->items[low];
    if (ARRAY_RESERVE(found->items, counts->capacity, found->count + 1) < 0)
        return NULL;
    memmove(found->items + low + 1, found->items + low,
            (found->count++ - low) * sizeof *found->items);
    found->items[low] = (struct straggler){.target = *target, .source = source};
    return &found->items[low];
}

static int observe(void *arg, const struct ost_observation *seen, struct error *err)
{
    struct straggler_counts *counts = arg;
    struct target_name target;
    struct straggler *entry;

    if (!target_parse(&target, seen->target)) /* a mount point that can be no file system's name */
        return 0;
    if (!(entry = entry_of(counts, &target, seen->source)))
        return error_no_memory(err);
    entry->observations++;
    entry->current = seen->slow && counts->now_s - seen->time_s < STRAGGLER_CURRENT_S;
    if (!seen->slow)
        return 0;
    entry->slow_observations++;
    entry->slowness = seen->slowness;
    entry->seconds = seen->seconds;
    entry->usual_seconds = seen->usual_seconds;
    entry->last_slow_s = seen->time_s;
    return 0;
}

static int slowest_first(const void *a, const void *b)
{
    const struct straggler *left = a, *right = b;

    if (left->slowness != right->slowness)
        return left->slowness > right->slowness ? -1 : 1;
    return strcmp(left->target.name, right->target.name);
}

int stragglers_find(struct stragglers *found, struct kb *kb, const struct settings *settings,
                    double from_s, double to_s, double now_s, struct error *err)
{
    struct straggler_counts counts = {.found = found, .now_s = now_s};
    struct ost_inventory inventory;
    const struct straggler_query evidence = {kb,   settings, &inventory, from_s,
                                             to_s, observe,  &counts};
    bool failed;

    *found = (struct stragglers){0};
    failed = ost_inventory_read(&inventory, kb, err) < 0 ||
             evidence_of_probes(&evidence, err) < 0 || evidence_of_service(&evidence, err) < 0 ||
             evidence_of_darshan(&evidence, err) < 0;
    ost_inventory_release(&inventory);
    if (failed)
        return -1;
    found->observed = found->count;
    if (found->count > 0)
        qsort(found->items, found->count, sizeof *found->items, slowest_first);
    while (found->count > 0 && found->items[found->count - 1].slow_observations == 0)
        found->count--;
    return 0;
}

struct health_updates {
    struct ost_health *items;
    size_t count, capacity;
};

/* Keeps the greatest value for each OST. */
static int keep_greatest(struct health_updates *updates, struct ost_health finding,
                         struct error *err)
{
    size_t at = updates->count;

    while (at > 0 && strcmp(updates->items[at - 1].target.name, finding.target.name) != 0)
        at--;
    if (at == 0 && ARRAY_RESERVE(updates->items, updates->capacity, updates->count + 1) < 0)
        return error_no_memory(err);
    at = at > 0 ? at - 1 : updates->count++;
    if (finding.value > updates->items[at].value)
        updates->items[at] = finding;
    return 0;
}

/* An OST can move at least what its best long write did. */
static int take_capacity(void *arg, const struct probe_sample *sample, struct error *err)
{
    struct ost_health finding = {
        .kind = OST_HEALTH_CAPACITY, .value = probe_bytes_per_s(sample), .time_s = sample->time_s};

    if (sample->read || sample->bytes * sample->concurrency < CAPACITY_BURST_BYTES ||
        !target_parse(&finding.target, sample->target))
        return 0;
    return keep_greatest(arg, finding, err);
}

/* A later probe that gets less may have had a weaker client or a busy OST, so the best stays. */
static int publish_capacities(struct kb *kb, double now_s, struct error *err)
{
    struct health_updates best = {0};
    struct ost_health *stored;
    size_t count;
    int status = kb_ost_health(kb, &stored, &count, err);

    for (size_t i = 0; status == 0 && i < count; i++)
        if (stored[i].kind == OST_HEALTH_CAPACITY)
            status = keep_greatest(&best, stored[i], err);
    if (status == 0)
        status = kb_probes_each(kb, now_s - STRAGGLER_CURRENT_S, 0, take_capacity, &best, err);
    if (status == 0)
        status = kb_ost_health_put(kb, best.items, best.count, NULL, OST_HEALTH_CAPACITY, err);
    free(stored);
    free(best.items);
    return status;
}

static int withdraw_others(struct kb *kb, const struct health_updates *current, struct error *err)
{
    struct ost_health *stored;
    size_t count;
    int status = kb_ost_health(kb, &stored, &count, err);

    for (size_t i = 0; status == 0 && i < count; i++)
        if (stored[i].kind == OST_HEALTH_STRAGGLER)
            status = kb_ost_health_put(kb, current->items, current->count,
                                       stored[i].target.filesystem, OST_HEALTH_STRAGGLER, err);
    free(stored);
    return status;
}

int stragglers_publish(struct kb *kb, const struct settings *settings, double now_s,
                       struct error *err)
{
    struct health_updates slow = {0};
    struct stragglers found;
    int status = stragglers_find(&found, kb, settings, now_s - STRAGGLER_CURRENT_S, 0, now_s, err);

    for (size_t i = 0; status == 0 && i < found.count; i++) {
        const struct straggler *one = &found.items[i];

        if (one->current)
            status = keep_greatest(&slow,
                                   (struct ost_health){one->target, OST_HEALTH_STRAGGLER,
                                                       one->slowness, one->last_slow_s},
                                   err);
    }
    if (status == 0 &&
        (withdraw_others(kb, &slow, err) < 0 ||
         kb_ost_health_put(kb, slow.items, slow.count, NULL, OST_HEALTH_STRAGGLER, err) < 0 ||
         publish_capacities(kb, now_s, err) < 0))
        status = -1;
    free(found.items);
    free(slow.items);
    return status;
}
