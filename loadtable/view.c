/* The order, the look-ups and the ageing of a view. */
#include "loadtable/view.h"

#include <math.h>
#include <string.h>

#include "common/order.h"
#include "common/text.h"

int load_ost_compare(const struct load_ost *a, const struct load_ost *b)
{
    int order = strcmp(a->filesystem, b->filesystem);

    return order ? order : strcmp(a->name, b->name);
}

int load_job_compare(const struct load_job *a, const struct load_job *b)
{
    int order;

    if (a->job_id != b->job_id)
        return a->job_id < b->job_id ? -1 : 1;
    order = strcmp(a->other_id, b->other_id);
    return order ? order : strcmp(a->filesystem, b->filesystem);
}

const struct load_filesystem *load_view_filesystem(const struct load_view *view, const char *name)
{
    for (size_t i = 0; i < view->filesystem_count; i++)
        if (strcmp(view->filesystems[i].name, name) == 0)
            return &view->filesystems[i];
    return NULL;
}

struct load_filesystem *load_view_add_filesystem(struct load_view *view, const char *name)
{
    struct load_filesystem *row = view->filesystems, *end = row + view->filesystem_count;

    while (row < end && strcmp(row->name, name) < 0)
        row++;
    if (row < end && strcmp(row->name, name) == 0)
        return row;
    if (view->filesystem_count == LOAD_MAX_FILESYSTEMS)
        return NULL;
    memmove(row + 1, row, (end - row) * sizeof *row);
    view->filesystem_count++;
    *row = (struct load_filesystem){0};
    TEXT_COPY(row->name, name);
    return row;
}

size_t load_view_job_rows(const struct load_view *view, uint32_t job_id,
                          const struct load_job **first)
{
    size_t low = LOWER_BOUND(i, view->job_count, view->jobs[i].job_id < job_id);
    size_t high = low;

    while (high < view->job_count && view->jobs[high].job_id == job_id)
        high++;
    *first = high > low ? &view->jobs[low] : NULL;
    return high - low;
}

/* Spreads a row's means over the time in which the job has been observed. That is longer than the
 * row's if it began idle, and shorter if it started between two readings. */
static void spread_means(struct load_job *job, double observed_s)
{
    double share;

    if (observed_s < job->measured_s)
        observed_s = fmax(observed_s, job->measured_s / 2); /* the id may have run before */
    if (observed_s <= 0)
        return;
    share = expm1(-job->measured_s / LOAD_JOB_DECAY_S) / expm1(-observed_s / LOAD_JOB_DECAY_S);
    job->mean_bytes_per_s *= share;
    job->mean_metadata_ops_per_s *= share;
    job->measured_s = observed_s;
}

struct load_job load_view_measure(const struct load_view *view, uint32_t job_id,
                                  const char *filesystem, double running_s)
{
    const struct load_filesystem *row = load_view_filesystem(view, filesystem);
    double ost_s = row ? row->ost_job_stats_s : 0, mdt_s = row ? row->mdt_job_stats_s : 0;
    struct load_job job = {.job_id = job_id};
    const struct load_job *rows, *from_sstat = NULL;
    size_t count = load_view_job_rows(view, job_id, &rows);

    for (size_t i = 0; rows && i < count; i++)
        if (rows[i].source == LOAD_SOURCE_SSTAT)
            from_sstat = &rows[i];
        else if (strcmp(rows[i].filesystem, filesystem) == 0)
            job = rows[i];
    TEXT_COPY(job.filesystem, filesystem);
    job.source = ost_s > 0 || mdt_s > 0 ? LOAD_SOURCE_JOB_STATS : LOAD_SOURCE_NONE;
    if (row)
        spread_means(&job, fmin(running_s - row->job_stats_age_s, fmax(ost_s, mdt_s)));
    if (mdt_s <= 0)
        job.mean_metadata_ops_per_s = job.metadata_ops_per_s = NAN;
    if (ost_s > 0)
        return job;
    job.mean_bytes_per_s = from_sstat ? from_sstat->mean_bytes_per_s : NAN;
    job.bytes_per_s = from_sstat ? from_sstat->bytes_per_s : NAN;
    if (from_sstat) {
        job.source = LOAD_SOURCE_SSTAT;
        job.measured_s = from_sstat->measured_s;
    }
    return job;
}

void load_view_age(struct load_view *view, double elapsed_s)
{
    view->age_s += elapsed_s;
    view->stale = view->stale || view->age_s > view->stale_after_s;
    if (view->stale)
        view->filesystem_count = view->job_count = 0;
    for (size_t i = 0; i < view->filesystem_count; i++)
        view->filesystems[i].job_stats_age_s += elapsed_s;
    for (size_t i = 0; i < view->count; i++) {
        struct load_ost *ost = &view->osts[i];

        ost->age_s += elapsed_s;
        ost->known = ost->known && !view->stale && ost->age_s <= view->stale_after_s;
        if (view->stale)
            ost->condition = (struct load_condition){0};
    }
}
