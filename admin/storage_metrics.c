/* The file systems' load and its heaviest users, in a bounded number of series. */
#include "admin/storage_metrics.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "admin/ost_groups.h"
#include "admin/top_query.h"
#include "common/text.h"
#include "common/units.h"

#define SATURATED_SHARE 0.9
#define LABEL_SIZE 256

void metric_describe(FILE *out, const char *name, const char *help)
{
    const char *last_word = strrchr(name, '_');

    fprintf(out, "# HELP iogate_%s %s\n# TYPE iogate_%s %s\n", name, help, name,
            last_word && strcmp(last_word, "_total") == 0 ? "counter" : "gauge");
}

/* `labels` has names and values in turn, then NULL. A value may be a user's text, or NULL. */
static void print_series(FILE *out, const char *name, const char *const *labels, double value)
{
    char text[LABEL_SIZE];

    fprintf(out, "iogate_%s", name);
    for (const char *const *label = labels; *label; label += 2) {
        fprintf(out, "%c%s=\"", label == labels ? '{' : ',', *label);
        for (const char *at = text_escape(text, sizeof text, label[1] ? label[1] : ""); *at; at++)
            fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
        fputc('"', out);
    }
    fprintf(out, "} %s\n", units_exact(round(value * 1000) / 1000).text);
}

#define LABELS(...) ((const char *[]){__VA_ARGS__, NULL})

static double recent_rate(const struct load_ost *ost)
{
    return ost->recent_bytes_per_s;
}

static double capacity(const struct load_ost *ost)
{
    return ost->capacity_bytes_per_s;
}

static double saturated(const struct load_ost *ost)
{
    return ost->sustained_bytes_per_s >= SATURATED_SHARE * ost->capacity_bytes_per_s;
}

static void print_ost_sums(FILE *out, const struct load_view *view, const char *name,
                           double (*figure)(const struct load_ost *), const char *help)
{
    double sum = NAN;

    metric_describe(out, name, help);
    for (const struct load_ost *ost = view->osts; ost < view->osts + view->count; ost++) {
        if (ost->known)
            sum = fmax(0, sum) + figure(ost);
        if (isnan(sum) ||
            (ost + 1 < view->osts + view->count && strcmp(ost->filesystem, ost[1].filesystem) == 0))
            continue;
        print_series(out, name, LABELS("filesystem", ost->filesystem), sum);
        sum = NAN;
    }
}

static void print_metadata(FILE *out, const struct load_view *view)
{
    const struct load_filesystem *row, *end = view->filesystems + view->filesystem_count;

    metric_describe(out, "metadata_ops_per_second", "Operations on all MDTs.");
    for (row = view->filesystems; row < end; row++)
        if (row->metadata_known)
            print_series(out, "metadata_ops_per_second", LABELS("filesystem", row->name),
                         row->metadata_ops_per_s);
    metric_describe(out, "metadata_capacity_ops_per_second", "The rate that the MDTs can serve.");
    for (row = view->filesystems; row < end; row++)
        if (row->metadata_capacity_ops_per_s > 0)
            print_series(out, "metadata_capacity_ops_per_second",
                         LABELS("filesystem", row->name, "origin",
                                capacity_origin_name(row->metadata_capacity_origin)),
                         row->metadata_capacity_ops_per_s);
    metric_describe(out, "metadata_storm", "Whether the operations have reached the storm rate.");
    for (row = view->filesystems; row < end; row++)
        if (row->metadata_known)
            print_series(out, "metadata_storm", LABELS("filesystem", row->name),
                         row->metadata_storm);
}

static void print_storm_cause(FILE *out, struct top_query *query, const struct load_view *view)
{
    struct top top = {0};
    char job[16] = "";

    if (top_query_view(query, view, &top, NULL) > 0 && *top_metadata_cause(&top).text) {
        if (top.rows->job_id)
            snprintf(job, sizeof job, "%" PRIu32, top.rows->job_id);
        print_series(out, "metadata_storm_cause_share",
                     LABELS("filesystem", query->filesystem, "user", top.rows->user, "job_name",
                            top.rows->name, "job_id", job),
                     top.rows->metadata_share);
    }
    top_release(&top);
}

static void print_users(FILE *out, struct top *top, enum top_order order, const char *name)
{
    double rest = 0;

    top_rank(top, TOP_BY_USER, order);
    for (size_t i = 0; i < top->count; i++) {
        const struct top_row *row = &top->rows[i];
        double value = order == TOP_BYTES ? top_bytes_per_s(row) : row->metadata_ops_per_s;

        if (i >= METRICS_TOP_USERS)
            rest += value;
        else if (value > 0)
            print_series(out, name, LABELS("user", top_group_name(row, TOP_BY_USER)), value);
    }
    print_series(out, name, LABELS("user", "(the rest)"), rest);
}

void storage_metrics_print(FILE *out, const struct config *config, const struct load_view *view)
{
    struct top_query query = {.config = config};
    struct top top = {0};
    bool measured = top_query_view(&query, view, &top, NULL) > 0;

    if (view->recent_s > 0) {
        print_ost_sums(out, view, "bytes_per_second", recent_rate,
                       "Bytes read and written on the known OSTs, over the last 45 s.");
        print_ost_sums(out, view, "capacity_bytes_per_second", capacity, "Their capacity.");
        print_ost_sums(out, view, "osts_saturated", saturated,
                       "OSTs at nine tenths of their capacity or more for most of that time.");
    }
    print_metadata(out, view);
    metric_describe(out, "metadata_storm_cause_share",
                    "During a storm, the share of the application with the most operations.");
    for (size_t i = 0; i < view->filesystem_count; i++) {
        query.filesystem = view->filesystems[i].name;
        if (view->filesystems[i].metadata_storm)
            print_storm_cause(out, &query, view);
    }
    metric_describe(out, "top_user_bytes_per_second", "Bytes of the users who move the most.");
    if (measured && top.has_bytes)
        print_users(out, &top, TOP_BYTES, "top_user_bytes_per_second");
    metric_describe(out, "top_user_metadata_ops_per_second",
                    "Metadata operations of the users who make the most.");
    if (measured && top.has_metadata)
        print_users(out, &top, TOP_METADATA, "top_user_metadata_ops_per_second");
    top_release(&top);
    top_query_release(&query);
}
