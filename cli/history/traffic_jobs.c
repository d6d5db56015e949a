/* iogate traffic --jobs: what job_stats say that each job did. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/history/traffic_views.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/jobstats.h"
#include "readers/io/names.h"

#define JOBS_MAX ((size_t)1 << 21)

static void list_job(struct listing *listing, uint32_t job)
{
    char text[16];

    snprintf(text, sizeof text, "%u", job);
    listing_text(listing, job ? text : NULL);
}

/* The last three columns of both views. */
static void list_operations(struct listing *listing, const uint64_t *metadata_ops,
                            const uint64_t *operations)
{
    const char *commonest = operations_commonest(operations);

    if (metadata_ops)
        listing_count(listing, *metadata_ops);
    else
        listing_text(listing, NULL);
    if (commonest)
        listing_count(listing, operations[OPERATION_READ] + operations[OPERATION_WRITE]);
    else
        listing_text(listing, NULL);
    listing_text(listing, commonest);
}

static int list_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct listing *listing = arg;

    (void)err;
    listing_time(listing, interval->open_start ? NAN : (double)interval->start_ms / 1000);
    listing_time(listing, (double)interval->end_ms / 1000);
    listing_text(listing, interval->target);
    list_job(listing, interval->job);
    listing_text(listing, interval->jobid);
    listing_count(listing, interval->read_bytes);
    listing_count(listing, interval->write_bytes);
    list_operations(listing, &interval->metadata_ops, interval->operations);
    return 0;
}

static int list_intervals(struct kb *kb, const struct kb_traffic_filter *filter,
                          struct listing *listing, struct error *err)
{
    return kb_job_stats_each(kb, filter, list_interval, listing, err);
}

const struct traffic_view view_job_intervals = {
    (const char *const[]){"start", "end", "target", "job", "lustre_id", "read_bytes", "write_bytes",
                          "metadata_ops", "data_requests", "operation", NULL},
    list_intervals,
};

/* Of a job, or of an id that names none. */
struct total {
    uint32_t job;
    char jobid[64];
    int64_t start_ms;
    int64_t end_ms;
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t metadata_ops;
    uint64_t operations[OPERATION_COUNT];
    size_t targets;
    size_t last_target;
};

struct totals {
    struct names names;
    char target[TARGET_NAME_SIZE]; /* the one being visited, which is number `targets` */
    size_t targets;
    bool has_mdts; /* else metadata is unknown, not 0 */
};

static int add_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct totals *totals = arg;
    struct total *total;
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
    const struct total *a = *(void *const *)left;
    const struct total *b = *(void *const *)right;
    double a_bytes = (double)a->read_bytes + (double)a->write_bytes;
    double b_bytes = (double)b->read_bytes + (double)b->write_bytes;

    if (a_bytes != b_bytes)
        return a_bytes > b_bytes ? -1 : 1;
    if (a->metadata_ops != b->metadata_ops)
        return a->metadata_ops > b->metadata_ops ? -1 : 1;
    return strcmp(a->jobid, b->jobid);
}

static int list_sorted(const struct names *names, bool has_mdts, struct listing *listing,
                       struct error *err)
{
    void **rows = calloc(names->count + 1, sizeof *rows);

    if (!rows)
        return error_no_memory(err);
    for (size_t i = 0; i < names->count; i++)
        rows[i] = names_at(names, i);
    qsort(rows, names->count, sizeof *rows, compare_busiest_first);
    for (size_t i = 0; i < names->count; i++) {
        const struct total *total = rows[i];

        listing_time(listing, (double)total->start_ms / 1000);
        listing_time(listing, (double)total->end_ms / 1000);
        listing_count(listing, total->targets);
        list_job(listing, total->job);
        listing_text(listing, total->job ? NULL : total->jobid);
        listing_count(listing, total->read_bytes);
        listing_count(listing, total->write_bytes);
        list_operations(listing, has_mdts ? &total->metadata_ops : NULL, total->operations);
    }
    free(rows);
    return 0;
}

static int note_share(struct kb *kb, bool any_job, const struct kb_traffic_filter *filter,
                      struct error *err)
{
    struct job_share share;
    double bytes;

    if (kb_job_share(kb, filter, &share, err) < 0)
        return -1;
    bytes = share.job_bytes + share.unattributed_bytes;
    if (!any_job)
        diag_note("no job_stats name a job in that time: they were not imported, or jobid_var may "
                  "be disabled on the clients");
    else if (share.unattributed_bytes > 0 && share.job_bytes + share.nameless_bytes > 0)
        diag_note("%s of %s (%.0f%%) is unattributed; %s of that has an id that is no job by "
                  "history.jobid_pattern",
                  units_bytes(share.unattributed_bytes).text, units_bytes(bytes).text,
                  100 * share.unattributed_bytes / bytes, units_bytes(share.nameless_bytes).text);
    return 0;
}

static int list_totals(struct kb *kb, const struct kb_traffic_filter *filter,
                       struct listing *listing, struct error *err)
{
    struct totals totals = {.names = {"jobs", JOBS_MAX, .item_size = sizeof(struct total)}};
    int status = kb_job_stats_each(kb, filter, add_interval, &totals, err);

    if (status == 0)
        status = list_sorted(&totals.names, totals.has_mdts, listing, err);
    names_release(&totals.names);
    return status < 0 ? -1 : note_share(kb, totals.targets > 0, filter, err);
}

const struct traffic_view view_job_totals = {
    (const char *const[]){"start", "end", "targets", "job", "lustre_id", "read_bytes",
                          "write_bytes", "metadata_ops", "data_requests", "operation", NULL},
    list_totals,
};
