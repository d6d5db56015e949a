/* The rows of `iogate top`: their shares, groups and order. */
#include "analysis/storage/top.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

/* The targets' own counters are read at other moments than job_stats, so a small rest is noise. */
#define LEAST_UNEXPLAINED_SHARE 0.2
#define LEAST_UNNAMED_OPS_PER_S 1

const char *const top_source_names[] = {"job_stats", "sstat", "run_totals"};

struct top_row *top_add_row(struct top *top)
{
    if (ARRAY_RESERVE(top->rows, top->capacity, top->count + 1) < 0)
        return NULL;
    top->rows[top->count] = (struct top_row){0};
    return &top->rows[top->count++];
}

const char *top_keep_text(struct top *top, const char *text)
{
    if (!text || !*text ||
        ARRAY_RESERVE(top->strings, top->string_capacity, top->string_count + 1) < 0)
        return NULL;
    return top->strings[top->string_count++] = strdup(text);
}

void top_release(struct top *top)
{
    for (size_t i = 0; i < top->string_count; i++)
        free(top->strings[i]);
    free(top->strings);
    free(top->rows);
    *top = (struct top){0};
}

double top_bytes_per_s(const struct top_row *row)
{
    return row->read_bytes_per_s + row->write_bytes_per_s;
}

/* NULL comes last. */
static int compare_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

static bool has_no_id(const struct top_row *row)
{
    return row->jobs == 0 && row->job_id == 0 && compare_text(row->name, TOP_NO_ID) == 0;
}

double top_unnamed_rate(double counted_ops_per_s, double named_ops_per_s)
{
    double rest = counted_ops_per_s - named_ops_per_s;

    return rest > fmax(LEAST_UNNAMED_OPS_PER_S, LEAST_UNEXPLAINED_SHARE * counted_ops_per_s) ? rest
                                                                                             : 0;
}

int top_set_shares(struct top *top, const struct top_totals *totals, struct error *err)
{
    double read_per_s = 0, write_per_s = 0, ops_per_s = 0;
    double bytes_per_s = totals->read_bytes_per_s + totals->write_bytes_per_s;
    struct top_row *row;

    for (size_t i = 0; i < top->count; i++) {
        if (compare_text(top->rows[i].filesystem, totals->filesystem) != 0)
            continue;
        read_per_s += top->rows[i].read_bytes_per_s;
        write_per_s += top->rows[i].write_bytes_per_s;
        ops_per_s += top->rows[i].metadata_ops_per_s;
    }

    bool lacks_bytes = read_per_s + write_per_s < (1 - LEAST_UNEXPLAINED_SHARE) * bytes_per_s;

    if (lacks_bytes || totals->unnamed_ops_per_s > 0) {
        if (!(row = top_add_row(top)))
            return error_no_memory(err);
        row->name = TOP_NO_ID;
        row->filesystem = top_keep_text(top, totals->filesystem);
        ops_per_s += row->metadata_ops_per_s = totals->unnamed_ops_per_s;
        if (lacks_bytes) {
            row->read_bytes_per_s = fmax(0, totals->read_bytes_per_s - read_per_s);
            row->write_bytes_per_s = fmax(0, totals->write_bytes_per_s - write_per_s);
        }
        read_per_s += row->read_bytes_per_s;
        write_per_s += row->write_bytes_per_s;
    }
    bytes_per_s = fmax(bytes_per_s, read_per_s + write_per_s);
    ops_per_s = fmax(ops_per_s, totals->metadata_ops_per_s);
    for (size_t i = 0; i < top->count; i++) {
        if (compare_text((row = &top->rows[i])->filesystem, totals->filesystem) != 0)
            continue;
        row->bytes_share = bytes_per_s > 0 ? top_bytes_per_s(row) / bytes_per_s : 0;
        row->metadata_share = ops_per_s > 0 ? row->metadata_ops_per_s / ops_per_s : 0;
    }
    return 0;
}

/* Sorts by `compare`, and folds each run of equal rows into its first. */
static void fold(struct top *top, int (*compare)(const void *, const void *, void *), void *arg,
                 void (*add)(struct top_row *sum, const struct top_row *row))
{
    struct top_row first;
    size_t kept = 0;

    if (top->count > 0)
        qsort_r(top->rows, top->count, sizeof *top->rows, compare, arg);
    for (size_t i = 0; i < top->count; i++)
        if (kept > 0 && compare(&first, &top->rows[i], arg) == 0)
            add(&top->rows[kept - 1], &top->rows[i]);
        else
            top->rows[kept++] = first = top->rows[i];
    top->count = kept;
}

static void keep_if_same(const char **text, const char *other)
{
    if (compare_text(*text, other) != 0)
        *text = NULL;
}

static void add_rates(struct top_row *sum, const struct top_row *row)
{
    if (sum->job_id != row->job_id)
        sum->job_id = 0;
    keep_if_same(&sum->label, row->label);
    keep_if_same(&sum->user, row->user);
    keep_if_same(&sum->account, row->account);
    keep_if_same(&sum->name, row->name);
    sum->jobs += row->jobs;
    sum->nodes += row->nodes;
    sum->read_bytes_per_s += row->read_bytes_per_s;
    sum->write_bytes_per_s += row->write_bytes_per_s;
    sum->metadata_ops_per_s += row->metadata_ops_per_s;
    sum->data_requests_per_s += row->data_requests_per_s;
    sum->requested_bytes_per_s += row->requested_bytes_per_s;
    for (int i = 0; i < OPERATION_COUNT; i++)
        sum->operations_per_s[i] += row->operations_per_s[i];
}

static void add_on_one_filesystem(struct top_row *sum, const struct top_row *row)
{
    add_rates(sum, row);
    sum->bytes_share += row->bytes_share;
    sum->metadata_share += row->metadata_share;
}

static void add_across_filesystems(struct top_row *sum, const struct top_row *row)
{
    add_rates(sum, row);
    if (fmax(row->bytes_share, row->metadata_share) <= fmax(sum->bytes_share, sum->metadata_share))
        return;
    sum->filesystem = row->filesystem;
    sum->bytes_share = row->bytes_share;
    sum->metadata_share = row->metadata_share;
}

/* Rows without a user or an account stay apart by why they have none. */
static int anonymous_kind(const struct top_row *row)
{
    return row->hidden ? 2 : row->job_id == 0 && row->jobs == 0;
}

static int by_group(const void *left, const void *right, void *arg)
{
    enum top_grouping grouping = *(const enum top_grouping *)arg;
    const struct top_row *a = left, *b = right;
    const char *key = grouping == TOP_BY_ACCOUNT ? a->account : a->user;
    int order = compare_text(key, grouping == TOP_BY_ACCOUNT ? b->account : b->user);

    if (a->job_id != b->job_id &&
        (grouping == TOP_BY_JOB || (grouping == TOP_BY_APPLICATION && !a->user && !b->user)))
        return a->job_id < b->job_id ? -1 : 1;
    if (order == 0 && (grouping == TOP_BY_JOB || grouping == TOP_BY_APPLICATION))
        return compare_text(a->name, b->name);
    return order || key ? order : anonymous_kind(a) - anonymous_kind(b);
}

static int by_group_and_filesystem(const void *left, const void *right, void *arg)
{
    const struct top_row *a = left, *b = right;
    int order = by_group(a, b, arg);

    return order ? order : compare_text(a->filesystem, b->filesystem);
}

static int heaviest_first(const void *left, const void *right, void *arg)
{
    bool by_metadata = *(const enum top_order *)arg == TOP_METADATA;
    const struct top_row *a = left, *b = right;
    double bytes = top_bytes_per_s(b) - top_bytes_per_s(a);
    double ops = b->metadata_ops_per_s - a->metadata_ops_per_s;
    double lead = (by_metadata && ops != 0) || bytes == 0 ? ops : bytes;

    return lead != 0 ? (lead > 0) - (lead < 0) : by_group(a, b, &(enum top_grouping){TOP_BY_JOB});
}

void top_count_jobs(struct top *top)
{
    if (top->count > 0)
        qsort_r(top->rows, top->count, sizeof *top->rows, by_group,
                &(enum top_grouping){TOP_BY_JOB});
    for (size_t i = 0; i < top->count; i++) {
        struct top_row *row = &top->rows[i];

        row->jobs = row->job_id != 0 && (i == 0 || row[-1].job_id != row->job_id);
    }
}

void top_hide_others(struct top *top, const char *user)
{
    for (size_t i = 0; i < top->count; i++) {
        struct top_row *row = &top->rows[i];

        if (row->in_queue || (user && compare_text(row->user, user) == 0) || has_no_id(row))
            continue;
        row->hidden = true;
        row->job_id = 0;
        row->label = row->user = row->account = NULL;
        row->name = TOP_HIDDEN;
        row->nodes = 0;
    }
}

void top_rank(struct top *top, enum top_grouping grouping, enum top_order order)
{
    for (size_t i = 0; i < top->count; i++)
        if (top->rows[i].jobs == 0)
            top->rows[i].nodes = 0; /* its job is counted in another row */
    fold(top, by_group_and_filesystem, &grouping, add_on_one_filesystem);
    fold(top, by_group, &grouping, add_across_filesystems);
    for (size_t i = 0; i < top->count; i++)
        if (!top->rows[i].name && !top->rows[i].user && top->rows[i].jobs == 0)
            top->rows[i].name = TOP_NO_JOB;
    if (top->count > 0)
        qsort_r(top->rows, top->count, sizeof *top->rows, heaviest_first, &order);
}

const char *top_group_name(const struct top_row *row, enum top_grouping grouping)
{
    const char *name = grouping == TOP_BY_ACCOUNT ? row->account : row->user;

    return name ? name : row->hidden ? TOP_HIDDEN : row->jobs ? "(unknown)" : TOP_NO_JOB;
}

static const char *commonest_from(const struct top_row *row, int first)
{
    int best = first;

    for (int i = first; i < OPERATION_COUNT; i++)
        if (row->operations_per_s[i] > row->operations_per_s[best])
            best = i;
    return row->operations_per_s[best] > 0 ? operation_names[best] : NULL;
}

const char *top_commonest_operation(const struct top_row *row)
{
    return commonest_from(row, OPERATION_READ);
}

struct top_text top_metadata_cause(struct top *top)
{
    struct top_text out = {""};
    const struct top_row *row = top->rows;
    const char *operation;

    top_rank(top, TOP_BY_APPLICATION, TOP_METADATA);
    if (top->count == 0 || row->metadata_ops_per_s == 0 || has_no_id(row))
        return out;
    if (row->hidden)
        TEXT_COPY(out.text, "jobs that PrivateData hides");
    else if (row->job_id)
        snprintf(out.text, sizeof out.text, "job %" PRIu32, row->job_id);
    else if (row->jobs > 0)
        snprintf(out.text, sizeof out.text, "%zu jobs", row->jobs);
    else
        TEXT_COPY(out.text, "a process outside any job");
    if (row->name && !row->hidden)
        text_append(out.text, sizeof out.text, " (%.200s)", row->name);
    if (row->user)
        text_append(out.text, sizeof out.text, " of %.64s", row->user);
    text_append(out.text, sizeof out.text, ", with %.0f%% of the operations",
                100 * row->metadata_share);
    if ((operation = commonest_from(row, OPERATION_OPEN)))
        text_append(out.text, sizeof out.text, ", most often %s", operation);
    return out;
}
