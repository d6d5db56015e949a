/* The rows of `iogate top` from the load table, from sstat and from the history. */
#include "analysis/storage/top_sources.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/storage/top_unnamed.h"
#include "common/array.h"
#include "common/units.h"
#include "knowledgebase/job_io.h"
#include "knowledgebase/jobstats.h"
#include "knowledgebase/target_stats.h"

static bool is_wanted(const char *name, const char *filesystem)
{
    return !filesystem || strcmp(name, filesystem) == 0;
}

static int add_load_job(struct top *top, const struct load_job *job, struct error *err)
{
    struct top_row *row;

    if (job->bytes_per_s == 0 && job->metadata_ops_per_s == 0)
        return 0;
    if (!(row = top_add_row(top)))
        return error_no_memory(err);
    *row = (struct top_row){
        .job_id = job->job_id,
        .name = job->job_id || *job->other_id ? top_keep_text(top, job->other_id) : TOP_NO_ID,
        .filesystem = top_keep_text(top, job->filesystem),
        .read_bytes_per_s = job->read_bytes_per_s,
        .write_bytes_per_s = fmax(0, job->bytes_per_s - job->read_bytes_per_s),
        .metadata_ops_per_s = job->metadata_ops_per_s,
        .data_requests_per_s = job->data_requests_per_s,
        .requested_bytes_per_s = job->data_requests_per_s > 0 ? job->bytes_per_s : 0,
    };
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (strcmp(job->operation, operation_names[i]) == 0)
            row->operations_per_s[i] = job->operation_per_s;
    return 0;
}

/* The MDTs' rate dies away for a minute after a job's flood, and so the job's mean counts too. */
static double unnamed_in_view(const struct load_view *view,
                              const struct load_filesystem *filesystem)
{
    double named_per_s = 0;

    if (!filesystem->reads_mdt_job_stats)
        return 0;
    for (const struct load_job *job = view->jobs; job < view->jobs + view->job_count; job++)
        if (strcmp(job->filesystem, filesystem->name) == 0)
            named_per_s += fmax(job->metadata_ops_per_s, job->mean_metadata_ops_per_s);
    return top_unnamed_rate(filesystem->metadata_ops_per_s, named_per_s);
}

static int share_view(struct top *top, const struct load_view *view,
                      const struct load_filesystem *filesystem, struct error *err)
{
    struct top_totals totals = {filesystem->name,
                                .metadata_ops_per_s = filesystem->metadata_ops_per_s,
                                .unnamed_ops_per_s = unnamed_in_view(view, filesystem)};

    for (const struct load_ost *ost = view->osts; ost < view->osts + view->count; ost++)
        if (ost->known && filesystem->reads_ost_job_stats &&
            strcmp(ost->filesystem, filesystem->name) == 0) {
            totals.read_bytes_per_s += ost->read_bytes_per_s;
            totals.write_bytes_per_s += ost->write_bytes_per_s;
        }
    return top_set_shares(top, &totals, err);
}

int top_from_view(struct top *top, const struct load_view *view, const char *filesystem,
                  double now_s, struct error *err)
{
    const struct load_filesystem *end = view->filesystems + view->filesystem_count;
    double age_s = 0;
    int source;

    for (const struct load_filesystem *row = view->filesystems; row < end; row++)
        if (is_wanted(row->name, filesystem)) {
            top->has_bytes |= row->reads_ost_job_stats;
            top->has_metadata |= row->reads_mdt_job_stats;
            age_s = fmax(age_s, row->reads_ost_job_stats || row->reads_mdt_job_stats
                                    ? row->job_stats_age_s
                                    : 0);
        }
    source = top->has_bytes || top->has_metadata ? LOAD_SOURCE_JOB_STATS : LOAD_SOURCE_SSTAT;
    top->source = source == LOAD_SOURCE_SSTAT ? TOP_SSTAT : TOP_JOB_STATS;
    top->from_s = top->to_s = now_s - age_s;
    for (const struct load_job *job = view->jobs; job < view->jobs + view->job_count; job++) {
        if (job->source != source || !is_wanted(job->filesystem, filesystem))
            continue;
        top->has_bytes |= source == LOAD_SOURCE_SSTAT;
        if (add_load_job(top, job, err) < 0)
            return -1;
    }
    for (const struct load_filesystem *row = view->filesystems; row < end; row++)
        if (is_wanted(row->name, filesystem) && share_view(top, view, row, err) < 0)
            return -1;
    top_count_jobs(top);
    return top->has_bytes || top->has_metadata;
}

int top_from_sstat(struct top *top, const struct idmap *jobs, double now_s, struct error *err)
{
    top->source = TOP_SSTAT;
    top->has_bytes = true;
    top->from_s = top->to_s = now_s;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct sstat_job *job = jobs->entries[i].object;
        struct load_job rates = {.job_id = job->id,
                                 .bytes_per_s = job->read_bytes_per_s + job->write_bytes_per_s,
                                 .read_bytes_per_s = job->read_bytes_per_s};

        if (add_load_job(top, &rates, err) < 0)
            return -1;
    }
    top_count_jobs(top);
    return 1;
}

/* Finds an id's row among those of the top. */
struct row_key {
    uint32_t job_id;
    const char *name, *filesystem;
    size_t index;
};

struct history_walk {
    struct top *top;
    void *rows; /* a tsearch tree of struct row_key */
    struct top_totals *totals;
    size_t total_count, total_capacity;
};

static int compare_keys(const void *left, const void *right)
{
    const struct row_key *a = left, *b = right;
    int order = a->job_id != b->job_id ? (a->job_id < b->job_id ? -1 : 1)
                : a->job_id            ? 0
                                       : strcmp(a->name, b->name);

    return order ? order : strcmp(a->filesystem, b->filesystem);
}

static struct top_totals *obtain_totals(struct history_walk *walk, const char *filesystem)
{
    for (size_t i = 0; i < walk->total_count; i++)
        if (strcmp(walk->totals[i].filesystem, filesystem) == 0)
            return &walk->totals[i];
    if (ARRAY_RESERVE(walk->totals, walk->total_capacity, walk->total_count + 1) < 0 ||
        !(walk->totals[walk->total_count].filesystem = top_keep_text(walk->top, filesystem)))
        return NULL;
    return &walk->totals[walk->total_count++];
}

static struct top_row *obtain_row(struct history_walk *walk, const struct job_interval *interval)
{
    struct row_key key = {interval->job, *interval->jobid ? interval->jobid : TOP_NO_ID,
                          interval->filesystem, walk->top->count};
    struct row_key *const *found = tfind(&key, &walk->rows, compare_keys), *added;
    const struct top_totals *totals;
    struct top_row *row;

    if (found)
        return &walk->top->rows[(*found)->index];
    if (!(totals = obtain_totals(walk, key.filesystem)) || !(row = top_add_row(walk->top)))
        return NULL;
    row->job_id = key.job_id;
    row->filesystem = key.filesystem = totals->filesystem;
    row->name = key.name = key.job_id ? NULL : top_keep_text(walk->top, key.name);
    if ((!key.job_id && !key.name) || !(added = malloc(sizeof *added)))
        return NULL;
    *added = key;
    if (tsearch(added, &walk->rows, compare_keys))
        return row;
    free(added);
    return NULL;
}

/* What turns an interval's counts into their part of the window's rate. */
static double weight_per_s(const struct top *top, int64_t start_ms, int64_t end_ms)
{
    double start_s = (double)start_ms / 1000, end_s = (double)end_ms / 1000;
    double inside = end_ms > start_ms
                        ? (fmin(end_s, top->to_s) - fmax(start_s, top->from_s)) / (end_s - start_s)
                        : end_s > top->from_s && end_s <= top->to_s;

    return fmax(0, inside) / (top->to_s - top->from_s);
}

static int add_job_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct history_walk *walk = arg;
    double weight = weight_per_s(walk->top, interval->start_ms, interval->end_ms);
    struct top_row *row;

    if (interval->open_start || weight == 0)
        return 0;
    if (!(row = obtain_row(walk, interval)))
        return error_no_memory(err);
    row->read_bytes_per_s += weight * (double)interval->read_bytes;
    row->write_bytes_per_s += weight * (double)interval->write_bytes;
    row->metadata_ops_per_s += weight * (double)interval->metadata_ops;
    row->data_requests_per_s += weight * ((double)interval->operations[OPERATION_READ] +
                                          (double)interval->operations[OPERATION_WRITE]);
    if (interval->operations[OPERATION_READ] || interval->operations[OPERATION_WRITE])
        row->requested_bytes_per_s +=
            weight * ((double)interval->read_bytes + (double)interval->write_bytes);
    for (int i = 0; i < (interval->of_mdt ? OPERATION_COUNT : OPERATION_OPEN); i++)
        row->operations_per_s[i] += weight * (double)interval->operations[i];
    return 0;
}

static int add_ost_interval(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct history_walk *walk = arg;
    double weight = weight_per_s(walk->top, interval->start_ms, interval->end_ms);
    struct top_totals *totals;
    struct target_name target;

    if (!target_parse(&target, interval->target))
        return 0;
    if (!(totals = obtain_totals(walk, target.filesystem)))
        return error_no_memory(err);
    totals->read_bytes_per_s += weight * (double)interval->read_bytes;
    totals->write_bytes_per_s += weight * (double)interval->write_bytes;
    return 0;
}

/* A file system may have nothing but operations without an id. */
static int note_mdt(void *walk, const struct service_interval *interval, struct error *err)
{
    struct target_name target;

    return target_parse_mdt(&target, interval->target) && !obtain_totals(walk, target.filesystem)
               ? error_no_memory(err)
               : 0;
}

/* Widens [covered[0], covered[1]] by the part of the window in which the OSTs', or the MDTs',
 * job_stats were read. Returns whether there is one, or -1. */
static int find_covered(struct kb *kb, const char *filesystem, bool of_mdts, double from_s,
                        double to_s, double covered_s[2], struct error *err)
{
    struct job_stats_span *spans = NULL;
    size_t count = 0;
    int found =
        (of_mdts ? kb_job_metadata_spans : kb_job_stats_spans)(kb, filesystem, &spans, &count, err);

    for (size_t i = 0; found >= 0 && i < count; i++) {
        double first_s = fmax(from_s, (double)spans[i].first_ms / 1000);
        double last_s = fmin(to_s, (double)spans[i].last_ms / 1000);

        if (last_s <= first_s)
            continue;
        covered_s[0] = fmin(covered_s[0], first_s);
        covered_s[1] = fmax(covered_s[1], last_s);
        found = 1;
    }
    free(spans);
    return found;
}

static int find_window(struct top *top, struct kb *kb, const char *filesystem, double from_s,
                       double to_s, struct error *err)
{
    double covered_s[2] = {INFINITY, -INFINITY};
    int osts = find_covered(kb, filesystem, false, from_s, to_s, covered_s, err);
    int mdts = osts < 0 ? -1 : find_covered(kb, filesystem, true, from_s, to_s, covered_s, err);

    top->has_bytes = osts > 0;
    top->has_metadata = mdts > 0;
    top->from_s = covered_s[0];
    top->to_s = covered_s[1];
    return mdts < 0 ? -1 : osts || mdts;
}

int top_history_range(struct kb *kb, const char *filesystem, double *first_s, double *last_s,
                      struct error *err)
{
    struct top all = {0};
    int found = find_window(&all, kb, filesystem, 0, INFINITY, err);

    *first_s = all.from_s;
    *last_s = all.to_s;
    return found;
}

/* The targets' own counters are compared only where their job_stats were read. */
static int share_history(struct top *top, struct kb *kb, struct top_totals totals,
                         struct error *err)
{
    int covered =
        find_covered(kb, totals.filesystem, false, top->from_s, top->to_s, (double[2]){0}, err);

    if (covered < 0 || top_unnamed_operations(kb, totals.filesystem, top->from_s, top->to_s,
                                              &totals.unnamed_ops_per_s, err) < 0)
        return -1;
    if (covered == 0)
        totals.read_bytes_per_s = totals.write_bytes_per_s = 0;
    return top_set_shares(top, &totals, err);
}

int top_from_history(struct top *top, struct kb *kb, const char *filesystem, double from_s,
                     double to_s, struct error *err)
{
    struct kb_traffic_filter filter = {.filesystem = filesystem};
    struct history_walk walk = {.top = top};
    int status = find_window(top, kb, filesystem, from_s, to_s, err);

    if (status <= 0)
        return status;
    filter.from_ms = llround(top->from_s * 1000);
    filter.to_ms = llround(top->to_s * 1000) + 1;
    if ((status = kb_job_stats_each(kb, &filter, add_job_interval, &walk, err)) == 0)
        status = kb_traffic_each(kb, &filter, add_ost_interval, &walk, err);
    if (status == 0)
        status = kb_metadata_each(kb, &filter, note_mdt, &walk, err);
    for (size_t i = 0; status == 0 && i < walk.total_count; i++)
        status = share_history(top, kb, walk.totals[i], err);
    tdestroy(walk.rows, free);
    free(walk.totals);
    top_count_jobs(top);
    return status < 0 || top_name_from_history(top, kb, err) < 0 ? -1 : 1;
}

struct run_walk {
    struct top *top;
    const char *filesystem;
};

static int add_run(void *arg, const struct job_record *job, const struct job_io *io,
                   struct error *err)
{
    const struct run_walk *walk = arg;
    double weight = weight_per_s(walk->top, job->start_s * 1000, job->end_s * 1000);
    struct top_row *row;
    uint64_t id;

    if (io->source == IO_UNKNOWN || weight == 0 || !is_wanted(io->filesystem, walk->filesystem) ||
        !units_parse_count(job->id, &id) || id > UINT32_MAX)
        return 0;
    if (!(row = top_add_row(walk->top)))
        return error_no_memory(err);
    row->job_id = id;
    row->read_bytes_per_s = weight * fmax(0, io->read_bytes);
    row->write_bytes_per_s = weight * fmax(0, io->write_bytes);
    top_name_row(walk->top, row, job);
    return 0;
}

int top_from_runs(struct top *top, struct kb *kb, const char *filesystem, double from_s,
                  double to_s, struct error *err)
{
    struct kb_job_filter filter = {.from_s = (int64_t)from_s, .to_s = (int64_t)ceil(to_s)};

    top->source = TOP_RUN_TOTALS;
    top->has_bytes = true;
    top->from_s = from_s;
    top->to_s = to_s;
    if (kb_job_io_each(kb, &filter, false, add_run, &(struct run_walk){top, filesystem}, err) < 0)
        return -1;
    top_count_jobs(top);
    return top->count > 0;
}
