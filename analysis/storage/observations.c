/* Keeps observations, and takes them from the knowledge base. */
#include "analysis/storage/observations.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/probe/levels.h"
#include "common/array.h"
#include "knowledgebase/probes.h"

#define STEPS_IN_WINDOW 14

int observations_add(struct observations *set, const struct observation *item, struct error *err)
{
    if (ARRAY_RESERVE(set->items, set->capacity, set->count + 1) < 0)
        return error_no_memory(err);

    struct observation *copy = &set->items[set->count];
    *copy = *item;
    copy->order = set->count++;
    copy->group = strdup(item->group);
    copy->kind = strdup(item->kind);
    copy->attributes = calloc(set->attribute_count + 1, sizeof(double));
    if (!copy->group || !copy->kind || !copy->attributes)
        return error_no_memory(err);
    if (item->attributes)
        memcpy(copy->attributes, item->attributes, set->attribute_count * sizeof(double));
    return 0;
}

static int compare_times(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    int order = strcmp(a->group, b->group);

    if (order != 0)
        return order;
    if (a->time_s != b->time_s)
        return a->time_s < b->time_s ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_kinds(const struct observation *a, const struct observation *b)
{
    int order = strcmp(a->group, b->group);

    return order != 0 ? order : strcmp(a->kind, b->kind);
}

static int compare_peaks_first(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    int order = compare_kinds(a, b);

    return order != 0 ? order : (a->value < b->value) - (a->value > b->value);
}

void observations_sort(struct observations *set)
{
    if (set->count > 0)
        qsort(set->items, set->count, sizeof(*set->items), compare_times);
}

/* `items` are of one group, with each kind's peak first. */
static void scale_group(struct observation *items, size_t count)
{
    bool negative = false;
    double peak = 0;

    for (size_t i = 0; i < count; i++)
        negative |= items[i].value < 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_kinds(&items[i - 1], &items[i]) != 0)
            peak = items[i].value;
        items[i].unscaled = negative;
        if (!negative && peak > 0)
            items[i].value /= peak;
    }
}

void observations_to_fractions(struct observations *set)
{
    if (set->count > 0)
        qsort(set->items, set->count, sizeof(*set->items), compare_peaks_first);
    for (size_t first = 0, count; first < set->count; first += count) {
        count = observations_in_group(set, first);
        scale_group(set->items + first, count);
    }
    observations_sort(set);
}

size_t observations_in_group(const struct observations *set, size_t first)
{
    size_t end = first;

    while (end < set->count && strcmp(set->items[end].group, set->items[first].group) == 0)
        end++;
    return end - first;
}

void observations_release(struct observations *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->items[i].group);
        free(set->items[i].kind);
        free(set->items[i].attributes);
    }
    for (size_t i = 0; i < set->attribute_count; i++)
        free(set->attribute_names[i]);
    free(set->items);
    *set = (struct observations){0};
}

static int add_duration(void *arg, const struct probe_sample *probe, struct error *err)
{
    char group[TARGET_NAME_SIZE + 64];
    struct observation item = {group, "", probe->time_s, probe->seconds,
                               .bytes = (double)probe->bytes};

    snprintf(group, sizeof group, "%s,%s,%u,%s", probe->target, probe->read ? "read" : "write",
             probe->concurrency, probe->shared ? "shared" : "separate");
    return probe->seconds > 0 ? observations_add(arg, &item, err) : 0;
}

int observations_of_bursts(struct observations *set, struct kb *kb, struct error *err)
{
    if (kb_probes_each(kb, 0, 0, add_duration, set, err) < 0)
        return -1;
    observations_sort(set);
    return 0;
}

static int add_level(void *arg, const struct probe_level *level, struct error *err)
{
    return observations_add(
        arg, &(struct observation){(char *)level->target, "", level->time_s, .value = level->share},
        err);
}

int observations_of_probes(struct observations *set, struct kb *kb, double short_s,
                           struct error *err)
{
    if (probe_levels_each(kb, short_s / STEPS_IN_WINDOW, add_level, set, err) < 0)
        return -1;
    observations_sort(set);
    return 0;
}

/* The run's share of the traffic on its OSTs (Lockwood and others 2018, III-A). */
static double coverage_factor(const struct measured_run *run)
{
    double own = run->pattern->burst_bytes / run->period_s;
    double others = run->met.utilization * run->ost_capacity_bytes_per_s * run->pattern->footprint;

    return run->met.known ? own / (own + others) : NAN;
}

int observations_of_runs(struct observations *set, const struct slowdowns *runs, struct error *err)
{
    set->attribute_names[0] = strdup("cf_bw");
    set->attribute_names[1] = strdup("load_at_start");
    set->attribute_count = 2;
    if (!set->attribute_names[0] || !set->attribute_names[1])
        return error_no_memory(err);
    for (const struct measured_run *run = runs->runs; run < runs->runs + runs->count; run++) {
        double attributes[] = {coverage_factor(run),
                               run->at_start.known ? run->at_start.utilization : NAN};
        struct observation item = {(char *)run->pattern->filesystem, "", run->start_s,
                                   1 / run->slowdown, .attributes = attributes};

        if (run->bursts > 0 && observations_add(set, &item, err) < 0)
            return -1;
    }
    observations_sort(set);
    return 0;
}
