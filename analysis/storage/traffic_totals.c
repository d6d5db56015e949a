/* Each job's job_stats, summed over time and targets. */
#include "analysis/storage/traffic_totals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define JOBS_MAX ((size_t)1 << 21)

static int add_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct traffic_totals *totals = arg;
    struct traffic_total *total;
    char key[80];

    snprintf(key, sizeof key, "%u %s", interval->job, interval->job ? "" : interval->jobid);
    if (!(total = names_find(&totals->names, key, err)))
        return error_prefix(err, "narrow the range with --from or --to");
    if (strcmp(totals->target, interval->target) != 0)
        totals->targets++;
    TEXT_COPY(totals->target, interval->target);
    total->targets += total->last_target != totals->targets;
    total->last_target = totals->targets;
    totals->has_mdts |= interval->of_mdt;
    total->job = interval->job;
    TEXT_COPY(total->jobid, interval->jobid);
    if (!total->start_ms || interval->start_ms < total->start_ms)
        total->start_ms = interval->start_ms;
    if (interval->end_ms > total->end_ms)
        total->end_ms = interval->end_ms;
    total->metadata_ops += interval->metadata_ops;
    for (int i = 0; i < OPERATION_COUNT; i++)
        total->operations[i] += interval->operations[i];
    if (__builtin_add_overflow(total->read_bytes, interval->read_bytes, &total->read_bytes) ||
        __builtin_add_overflow(total->write_bytes, interval->write_bytes, &total->write_bytes))
        return error_set(err, "a total passes 2^64 bytes; narrow it with --from, --to or --target");
    return 0;
}

static int compare_busiest_first(const void *left, const void *right)
{
    const struct traffic_total *a = *(void *const *)left;
    const struct traffic_total *b = *(void *const *)right;
    double a_bytes = (double)a->read_bytes + (double)a->write_bytes;
    double b_bytes = (double)b->read_bytes + (double)b->write_bytes;

    if (a_bytes != b_bytes)
        return a_bytes > b_bytes ? -1 : 1;
    if (a->metadata_ops != b->metadata_ops)
        return a->metadata_ops > b->metadata_ops ? -1 : 1;
    return strcmp(a->jobid, b->jobid);
}

int traffic_totals_read(struct traffic_totals *totals, struct kb *kb,
                        const struct kb_traffic_filter *filter, struct error *err)
{
    *totals = (struct traffic_totals){
        .names = {"jobs", JOBS_MAX, .item_size = sizeof(struct traffic_total)}};
    if (kb_job_stats_each(kb, filter, add_interval, totals, err) < 0)
        return -1;
    if (!(totals->rows = calloc(totals->names.count + 1, sizeof *totals->rows)))
        return error_no_memory(err);
    for (size_t i = 0; i < totals->names.count; i++)
        totals->rows[i] = names_at(&totals->names, i);
    qsort(totals->rows, totals->names.count, sizeof *totals->rows, compare_busiest_first);
    return 0;
}

void traffic_totals_release(struct traffic_totals *totals)
{
    free(totals->rows);
    names_release(&totals->names);
}
