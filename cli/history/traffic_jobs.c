/* iogate traffic --jobs: what job_stats say that each job did. */
#include <math.h>
#include <stdio.h>

#include "analysis/report/phrases.h"
#include "analysis/storage/top_sources.h"
#include "analysis/storage/traffic_totals.h"
#include "cli/history/traffic_views.h"
#include "common/diag.h"
#include "common/units.h"
#include "knowledgebase/jobstats.h"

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

static void list_total(struct listing *listing, const struct traffic_total *total, bool has_mdts)
{
    listing_time(listing, (double)total->start_ms / 1000);
    listing_time(listing, (double)total->end_ms / 1000);
    listing_count(listing, total->targets);
    list_job(listing, total->job);
    listing_text(listing, total->job ? NULL : total->jobid);
    listing_count(listing, total->read_bytes);
    listing_count(listing, total->write_bytes);
    list_operations(listing, has_mdts ? &total->metadata_ops : NULL, total->operations);
}

static int note_share(struct kb *kb, bool any_job, const struct kb_traffic_filter *filter,
                      struct error *err)
{
    struct job_share share;
    double bytes, first_s, last_s;

    if (kb_job_share(kb, filter, &share, err) < 0 ||
        top_history_range(kb, filter->filesystem, &first_s, &last_s, err) < 0)
        return -1;
    bytes = share.job_bytes + share.unattributed_bytes;
    if (!any_job && (1000 * last_s <= (double)filter->from_ms ||
                     (filter->to_ms && 1000 * first_s >= (double)filter->to_ms)))
        diag_note("the history has no job_stats of that time");
    else if (!any_job)
        diag_note("no job_stats name a job in that time: if the OSTs were in use, jobid_var may be "
                  "disabled on the clients");
    else if (share.unattributed_bytes > 0 && share.job_bytes + share.nameless_bytes > 0)
        diag_note("%s of %s (%s) is unattributed; %s of that has an id that is no job by "
                  "history.jobid_pattern",
                  units_bytes(share.unattributed_bytes).text, units_bytes(bytes).text,
                  phrase_share(share.unattributed_bytes / bytes).text,
                  units_bytes(share.nameless_bytes).text);
    return 0;
}

static int list_totals(struct kb *kb, const struct kb_traffic_filter *filter,
                       struct listing *listing, struct error *err)
{
    struct traffic_totals totals;
    int status = traffic_totals_read(&totals, kb, filter, err);

    for (size_t i = 0; status == 0 && i < totals.names.count; i++)
        list_total(listing, totals.rows[i], totals.has_mdts);
    traffic_totals_release(&totals);
    return status < 0 ? -1 : note_share(kb, totals.targets > 0, filter, err);
}

const struct traffic_view view_job_totals = {
    (const char *const[]){"start", "end", "+targets", "job", "lustre_id", "read_bytes",
                          "write_bytes", "metadata_ops", "+data_requests", "operation", NULL},
    list_totals,
};
