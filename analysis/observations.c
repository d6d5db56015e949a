/* Keeps observations, and takes them from the knowledge base. */
#include "analysis/observations.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "knowledgebase/probes.h"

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

void observations_to_fractions(struct observations *set)
{
    double peak = 0;

    if (set->count > 0)
        qsort(set->items, set->count, sizeof(*set->items), compare_peaks_first);
    for (size_t i = 0; i < set->count; i++) {
        if (i == 0 || compare_kinds(&set->items[i - 1], &set->items[i]) != 0)
            peak = set->items[i].value;
        if (peak > 0)
            set->items[i].value /= peak;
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

struct probe_reading {
    struct observations *set;
    bool durations;
};

static int add_probe(void *arg, const struct probe_sample *probe, struct error *err)
{
    const struct probe_reading *reading = arg;
    char way[64], kind[96], group[4200];
    struct observation item = {group, kind, probe->time_s, .bytes = (double)probe->bytes};

    if (!(probe->seconds > 0))
        return 0;
    snprintf(way, sizeof way, ",%s,%u,%s", probe->read ? "read" : "write", probe->concurrency,
             probe->shared ? "shared" : "separate");
    snprintf(kind, sizeof kind, "%.0f%s", item.bytes, way);
    snprintf(group, sizeof group, "%s%s", probe->target, reading->durations ? way : "");
    item.value = reading->durations ? probe->seconds : item.bytes / probe->seconds;
    return observations_add(reading->set, &item, err);
}

int observations_of_probes(struct observations *set, struct kb *kb, bool durations,
                           struct error *err)
{
    if (kb_probes_each(kb, 0, 0, add_probe, &(struct probe_reading){set, durations}, err) < 0)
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
