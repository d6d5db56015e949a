/* Sums the entries of job_stats to one row for each job and file system. */
#include "daemon/load/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

/* Summing visits every entry, so with many it is done at most, and at least, this often. */
#define FEW_ENTRIES 10000
#define SUM_MIN_S 1
#define SUM_MAX_S 5
#define EXPIRE_EVERY_S 60
/* After so long without a job's id, clients are taken to have stopped naming their jobs. */
#define NAMED_FOR_S 86400
/* Means below both of these are not worth a row. */
#define LEAST_BYTES_PER_S 1
#define LEAST_OPS_PER_S 1e-3
#define BYTES_PER_OPERATION 65536 /* only to rank rows when there are too many */

/* The fresh readings of one file system's OSTs, or of its MDTs. */
struct readings {
    size_t count;
    double sum_newest_s;
    double since_s;
    bool repeated; /* some target has been read twice */
};

struct filesystem_readings {
    struct readings osts, mdts;
    bool names_jobs;
};

static double newest_s(const struct readings *readings)
{
    return readings->count ? readings->sum_newest_s / (double)readings->count : -INFINITY;
}

static double covered_s(const struct readings *readings)
{
    return readings->repeated ? fmax(0, newest_s(readings) - readings->since_s) : 0;
}

static bool is_fresh(const struct entry_target *target, const struct load_view *view,
                     double steady_s)
{
    return steady_s - target->newest_s <= view->stale_after_s;
}

/* `all` runs parallel to the view's file systems. */
static void gather_readings(const struct job_entries *entries, struct load_view *view,
                            struct filesystem_readings *all, double steady_s)
{
    for (size_t i = 0; i < entries->target_count; i++)
        if (is_fresh(entries->targets[i], view, steady_s))
            load_view_add_filesystem(view, entries->targets[i]->name.filesystem);
    for (size_t i = 0; i < entries->target_count; i++) {
        const struct entry_target *target = entries->targets[i];
        const struct load_filesystem *row = load_view_filesystem(view, target->name.filesystem);
        struct filesystem_readings *of = row ? &all[row - view->filesystems] : NULL;
        struct readings *readings;

        if (!of || !is_fresh(target, view, steady_s))
            continue;
        readings = target->of_mdt ? &of->mdts : &of->osts;
        readings->since_s =
            readings->count++ ? fmin(readings->since_s, target->since_s) : target->since_s;
        readings->sum_newest_s += target->newest_s;
        readings->repeated |= target->previous_ms > 0;
        of->names_jobs |= steady_s - target->named_s <= NAMED_FOR_S;
    }
}

static void describe_filesystem(struct load_filesystem *row, const struct filesystem_readings *of,
                                double steady_s)
{
    if (of->osts.count + of->mdts.count == 0)
        return;
    row->reads_ost_job_stats = covered_s(&of->osts) > 0;
    row->reads_mdt_job_stats = covered_s(&of->mdts) > 0;
    row->job_stats_age_s = fmax(0, steady_s - fmax(newest_s(&of->osts), newest_s(&of->mdts)));
    row->ost_job_stats_s = of->names_jobs ? covered_s(&of->osts) : 0;
    row->mdt_job_stats_s = of->names_jobs ? covered_s(&of->mdts) : 0;
}

/* The ids of one row, added up. */
struct row_sum {
    struct load_job row;
    uint64_t serial;
    double first_s;
    struct decayed_sum bytes, metadata_ops;
    double operations_per_s[OPERATION_COUNT];
};

static double decayed_to(const struct decayed_sum *total, double time_s)
{
    return total->sum > 0 ? total->sum * exp((total->as_of_s - time_s) / LOAD_JOB_DECAY_S) : 0;
}

static void merge_decayed(struct decayed_sum *total, const struct decayed_sum *part)
{
    double as_of_s = total->sum > 0 ? fmax(total->as_of_s, part->as_of_s) : part->as_of_s;

    if (part->sum > 0)
        *total =
            (struct decayed_sum){decayed_to(total, as_of_s) + decayed_to(part, as_of_s), as_of_s};
}

/* The mean rate from `first_s` to the newest reading. */
static double mean_per_s(const struct decayed_sum *total, double first_s,
                         const struct readings *readings)
{
    double end_s = fmax(newest_s(readings), total->as_of_s);

    if (total->sum == 0)
        return 0;
    return decayed_to(total, end_s) / (-expm1((first_s - end_s) / LOAD_JOB_DECAY_S)) /
           LOAD_JOB_DECAY_S;
}

static void add_id(struct row_sum *sum, const struct lustre_id *id, const struct load_view *view,
                   double steady_s)
{
    sum->first_s = fmin(sum->first_s, id->first_s);
    merge_decayed(&sum->bytes, &id->bytes);
    merge_decayed(&sum->metadata_ops, &id->metadata_ops);
    for (const struct id_entry *entry = id->entries; entry < id->entries + id->count; entry++) {
        struct entry_target *target = entry->target;

        if (!target->of_mdt && (entry->read_bytes || entry->write_bytes) &&
            target->counted != sum->serial && sum->row.osts < LOAD_MAX_OSTS) {
            target->counted = sum->serial;
            sum->row.osts++;
        }
        if (!is_fresh(target, view, steady_s) || !job_entries_is_current(entry))
            continue;
        sum->row.read_bytes_per_s += entry->read_bytes_per_s;
        sum->row.bytes_per_s += (double)entry->read_bytes_per_s + entry->write_bytes_per_s;
        for (int i = 0; i < DATA_OPERATIONS; i++)
            sum->operations_per_s[i] += entry->data[i].per_s;
        for (int i = DATA_OPERATIONS; entry->metadata && i < OPERATION_COUNT; i++)
            sum->operations_per_s[i] += entry->metadata[i - DATA_OPERATIONS].per_s;
    }
}

/* False for a row that shows nothing. */
static bool finish_row(struct row_sum *sum, const struct filesystem_readings *of)
{
    struct load_job *row = &sum->row;

    for (int i = 0; i < OPERATION_COUNT; i++) {
        double per_s = sum->operations_per_s[i];

        *(i < DATA_OPERATIONS ? &row->data_requests_per_s : &row->metadata_ops_per_s) += per_s;
        if (per_s > row->operation_per_s) {
            row->operation_per_s = per_s;
            TEXT_COPY(row->operation, operation_names[i]);
        }
    }
    row->mean_bytes_per_s = mean_per_s(&sum->bytes, sum->first_s, &of->osts);
    row->mean_metadata_ops_per_s = mean_per_s(&sum->metadata_ops, sum->first_s, &of->mdts);
    row->measured_s = fmax(0, fmax(newest_s(&of->osts), newest_s(&of->mdts)) - sum->first_s);
    return row->bytes_per_s > 0 || row->metadata_ops_per_s > 0 ||
           (row->job_id && (row->mean_bytes_per_s >= LEAST_BYTES_PER_S ||
                            row->mean_metadata_ops_per_s >= LEAST_OPS_PER_S));
}

static struct load_job row_of(const struct lustre_id *id)
{
    struct load_job row = {.job_id = id->job, .source = LOAD_SOURCE_JOB_STATS};

    TEXT_COPY(row.filesystem, id->filesystem);
    if (id->job == 0)
        memcpy(row.other_id, id->text, strnlen(id->text, sizeof row.other_id - 1));
    return row;
}

static bool belongs_to(const struct lustre_id *id, const struct load_job *row)
{
    struct load_job own = row_of(id);

    return load_job_compare(&own, row) == 0;
}

static int append_row(struct job_load *load, const struct load_job *row)
{
    if (ARRAY_RESERVE(load->rows, load->capacity, load->count + 1) < 0)
        return -1;
    load->rows[load->count++] = *row;
    return 0;
}

static double weight_of(const struct load_job *row)
{
    return row->mean_bytes_per_s + BYTES_PER_OPERATION * row->mean_metadata_ops_per_s;
}

static int heaviest_first(const void *left, const void *right)
{
    return (weight_of(left) < weight_of(right)) - (weight_of(left) > weight_of(right));
}

static int in_view_order(const void *left, const void *right)
{
    return load_job_compare(left, right);
}

static int sum_rows(struct job_load *load, const struct load_view *view,
                    const struct filesystem_readings *all, double steady_s)
{
    const struct job_entries *entries = &load->entries;
    bool sorted = load->sstat_count == 0;

    load->count = 0;
    for (size_t i = 0; i < entries->id_count;) {
        struct row_sum sum = {row_of(entries->ids[i]), ++load->row_serial, .first_s = INFINITY};
        const struct load_filesystem *filesystem = load_view_filesystem(view, sum.row.filesystem);

        for (; i < entries->id_count && belongs_to(entries->ids[i], &sum.row); i++)
            add_id(&sum, entries->ids[i], view, steady_s);
        if (filesystem && (filesystem->reads_ost_job_stats || filesystem->reads_mdt_job_stats) &&
            finish_row(&sum, &all[filesystem - view->filesystems]) &&
            append_row(load, &sum.row) < 0)
            return -1;
    }
    for (size_t i = 0; i < load->sstat_count && steady_s - load->sstat_s <= view->stale_after_s;
         i++)
        if (append_row(load, &load->sstat_rows[i]) < 0)
            return -1;
    if (load->count > LOAD_MAX_JOBS) {
        qsort(load->rows, load->count, sizeof *load->rows, heaviest_first);
        load->count = LOAD_MAX_JOBS;
        sorted = false;
    }
    if (!sorted && load->count > 0)
        qsort(load->rows, load->count, sizeof *load->rows, in_view_order);
    load->summed_s = steady_s;
    load->changed = false;
    return 0;
}

int job_load_fill(struct job_load *load, const struct settings *settings, struct load_view *view,
                  double steady_s)
{
    struct filesystem_readings all[LOAD_MAX_FILESYSTEMS] = {0};

    if (steady_s - load->expired_s >= EXPIRE_EVERY_S) {
        job_entries_expire(&load->entries, settings->history.max_gap_s, steady_s);
        load->expired_s = steady_s;
    }
    gather_readings(&load->entries, view, all, steady_s);
    for (size_t i = 0; i < view->filesystem_count; i++)
        describe_filesystem(&view->filesystems[i], &all[i], steady_s);
    if ((load->entries.entry_count < FEW_ENTRIES ||
         steady_s - load->summed_s >= (load->changed ? SUM_MIN_S : SUM_MAX_S)) &&
        sum_rows(load, view, all, steady_s) < 0)
        return -1;
    if (!(view->jobs = reallocarray(NULL, load->count + 1, sizeof *view->jobs)))
        return -1;
    if ((view->job_count = load->count) > 0)
        memcpy(view->jobs, load->rows, load->count * sizeof *view->jobs);
    return 0;
}

void job_load_set_sstat(struct job_load *load, struct load_job *rows, size_t count, double steady_s)
{
    free(load->sstat_rows);
    load->sstat_rows = rows;
    load->sstat_count = count;
    load->sstat_s = steady_s;
    load->changed = true;
}

void job_load_release(struct job_load *load)
{
    job_entries_release(&load->entries);
    free(load->rows);
    free(load->sstat_rows);
    *load = (struct job_load){0};
}
