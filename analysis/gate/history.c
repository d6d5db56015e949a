/* Builds the simulator's workload from stored jobs, patterns and traffic. */
#include "analysis/gate/history.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/jobs.h"
#include "knowledgebase/ost_list.h"
#include "knowledgebase/traffic.h"

/* Whatever the history says, simulated jobs must be able to finish. */
#define MAX_BACKGROUND_SHARE 0.8

struct history_reader {
    struct replay_workload *history;
    const struct settings *settings;
    const struct history_options *options;
    double *starts_s, *ends_s; /* as recorded */
    size_t start_capacity, end_capacity;
    double first_s, last_s;
    size_t heavy_jobs;
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* NULL when memory runs out. */
static char *keep_text(struct replay_workload *history, const char *text)
{
    char **kept = tfind(text, &history->names, compare_texts);
    char *copy = kept ? *kept : strdup(text);

    if (!kept && copy && !tsearch(copy, &history->names, compare_texts)) {
        free(copy);
        return NULL;
    }
    return copy;
}

static double uncontended_s(const struct replay_workload *history, const struct job_record *record)
{
    const struct measured_run *run = slowdowns_run(&history->slowdowns, record);
    double length_s = (double)(record->end_s - record->start_s);

    return run && run->bursts > 0 ? length_s - run->io_s * (1 - 1 / run->slowdown) : length_s;
}

static struct cluster_job make_job(const struct history_reader *reader,
                                   const struct job_record *record, double arrival_s)
{
    struct replay_workload *history = reader->history;
    const struct pattern *pattern = slowdowns_pattern(&history->slowdowns, record);
    char *end;
    /* Ids come round again and repeat between clusters, so the jobs are numbered anew. An array's
     * number is kept clear of them. */
    unsigned long array = strtoul(record->label, &end, 10);

    return (struct cluster_job){
        .id = (uint32_t)history->workload.job_count + 1,
        .group_id = *end == '_' || *end == '+' ? (uint32_t)array | UINT32_C(1) << 31 : 0,
        .nodes = record->nodes,
        .submit_s = arrival_s,
        .runtime_s = uncontended_s(history, record),
        .limit_s = (double)record->limit_s,
        .truth = pattern,
        .known = pattern,
        .qos = keep_text(history, record->qos),
        .partition = keep_text(history, record->partition),
        .account = keep_text(history, record->account),
        .reservation = keep_text(history, record->reservation),
    };
}

static int add_job(void *arg, const struct job_record *record, struct error *err)
{
    struct history_reader *reader = arg;
    struct replay_workload *history = reader->history;
    size_t at = history->workload.job_count;
    double start_s = (double)record->start_s;
    double eligible_s = (double)(record->eligible_s ? record->eligible_s : record->submit_s);
    double queued_s = eligible_s > 0 ? fmax(0, start_s - eligible_s) : 0;

    if (start_s < reader->options->from_s || record->end_s <= record->start_s || !record->nodes)
        return 0;
    if (ARRAY_RESERVE(history->jobs, history->job_capacity, at + 1) < 0 ||
        ARRAY_RESERVE(history->details, history->detail_capacity, at + 1) < 0 ||
        ARRAY_RESERVE(reader->starts_s, reader->start_capacity, at + 1) < 0 ||
        ARRAY_RESERVE(reader->ends_s, reader->end_capacity, at + 1) < 0)
        return error_no_memory(err);

    struct cluster_job *job = &history->jobs[at];
    struct history_job *detail = &history->details[at];

    *job = make_job(reader, record, reader->options->requeue ? start_s - queued_s : start_s);
    *detail =
        (struct history_job){keep_text(history, record->id), keep_text(history, record->label),
                             keep_text(history, record->user), keep_text(history, record->name),
                             reader->options->requeue ? 0 : queued_s};
    if (!job->qos || !job->partition || !job->account || !job->reservation || !detail->id ||
        !detail->label || !detail->user || !detail->name)
        return error_no_memory(err);
    history->mean_queued_s += (detail->queued_s - history->mean_queued_s) / ((double)at + 1);
    history->workload.job_count++;
    reader->starts_s[at] = start_s;
    reader->ends_s[at] = (double)record->end_s;
    reader->first_s = fmin(reader->first_s, start_s);
    reader->last_s = fmax(reader->last_s, reader->ends_s[at]);
    reader->heavy_jobs += job->truth != NULL;
    return 0;
}

/* Jobs that share a node count it once each, just as the simulator will. */
static int count_nodes(const struct history_reader *reader, uint32_t *nodes, struct error *err)
{
    const struct replay_workload *history = reader->history;
    size_t count = history->workload.job_count, ended = 0;
    size_t *by_end = calloc(count, sizeof *by_end);
    double in_use = 0, peak = 0;

    if (!by_end)
        return error_no_memory(err);
    gsl_sort_index(by_end, reader->ends_s, 1, count);
    for (size_t i = 0; i < count; i++) {
        while (reader->ends_s[by_end[ended]] <= reader->starts_s[i])
            in_use -= history->jobs[by_end[ended++]].nodes;
        in_use += history->jobs[i].nodes;
        peak = fmax(peak, in_use);
    }
    free(by_end);
    *nodes = (uint32_t)fmin(peak, INT32_MAX);
    return 0;
}

static double explained_bytes(const struct history_reader *reader, const char *filesystem,
                              double from_s, double to_s)
{
    double bytes = 0;

    for (size_t i = 0; i < reader->history->workload.job_count; i++) {
        const struct cluster_job *job = &reader->history->jobs[i];
        double start_s = reader->starts_s[i], end_s = reader->ends_s[i];
        double inside = fmax(0, fmin(end_s, to_s) - fmax(start_s, from_s)) / (end_s - start_s);

        if (job->truth && strcmp(job->truth->filesystem, filesystem) == 0)
            bytes += pattern_mean_bytes_per_s(job->truth) * job->runtime_s * inside;
    }
    return bytes;
}

static int add_filesystem(const struct history_reader *reader, struct kb *kb,
                          const struct kb_filesystem *stored, struct error *err)
{
    struct replay_workload *history = reader->history;
    struct cluster_filesystem *made = &history->filesystems[history->workload.filesystem_count++];
    double from_s = fmax(reader->first_s, (double)stored->first_ms / 1000);
    double to_s = fmin(reader->last_s, (double)stored->last_ms / 1000), bytes = 0;
    struct traffic_limit *bounds;
    size_t count;

    TEXT_COPY(made->name, stored->name);
    made->osts = (int)stored->target_count;
    if (ost_list_mean(kb, reader->settings, stored->name, &made->ost_bytes_per_s, err) < 0)
        return -1;
    if (to_s <= from_s)
        return 0;
    if (kb_traffic_limits(kb, stored->name, (int64_t)(from_s * 1000), (int64_t)(to_s * 1000),
                          &bounds, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        bytes += bounds[i].bytes;
    free(bounds);
    bytes = fmax(0, bytes - explained_bytes(reader, stored->name, from_s, to_s));
    made->background_bytes_per_s =
        fmin(bytes / (to_s - from_s) / made->osts, MAX_BACKGROUND_SHARE * made->ost_bytes_per_s);
    return 0;
}

static int read_filesystems(const struct history_reader *reader, struct kb *kb, struct error *err)
{
    struct replay_workload *history = reader->history;
    struct kb_filesystem *stored;
    size_t count;
    int status = 0;

    if (kb_filesystems(kb, &stored, &count, err) < 0)
        return -1;
    if (!(history->filesystems = calloc(count + 1, sizeof *history->filesystems)))
        status = error_no_memory(err);
    for (size_t i = 0; status == 0 && i < count; i++)
        if (stored[i].target_count > 0)
            status = add_filesystem(reader, kb, &stored[i], err);
    history->workload.filesystems = history->filesystems;
    free(stored);
    return status;
}

static int read_all(struct history_reader *reader, struct kb *kb, struct error *err)
{
    const struct history_options *options = reader->options;
    struct replay_workload *history = reader->history;
    struct slowdown_filter runs = {.from_s = options->from_s, .to_s = options->to_s};
    struct kb_job_filter jobs = {.from_s = (int64_t)options->from_s,
                                 .to_s = (int64_t)options->to_s};

    if (slowdowns_measure(&history->slowdowns, kb, reader->settings, &runs, err) < 0)
        return -1;
    if (history->slowdowns.pattern_count == 0)
        return error_set(err, "no application is known to be heavy; run 'iogate mine' first");
    if (kb_jobs_each(kb, &jobs, add_job, reader, err) < 0)
        return -1;
    if (reader->heavy_jobs == 0)
        return error_set(err, "no job of a heavy application started in that time");
    history->workload.jobs = history->jobs;
    history->workload.nodes = options->nodes;
    if (!options->nodes && count_nodes(reader, &history->workload.nodes, err) < 0)
        return -1;
    return read_filesystems(reader, kb, err);
}

int history_read(struct replay_workload *history, struct kb *kb, const struct settings *settings,
                 const struct history_options *options, struct error *err)
{
    struct history_reader reader = {history, settings, options, .first_s = INFINITY};
    int status;

    *history = (struct replay_workload){0};
    if (kb_view_begin(kb, err) < 0)
        return -1;
    status = read_all(&reader, kb, err);
    kb_view_end(kb);
    free(reader.starts_s);
    free(reader.ends_s);
    return status;
}

void history_release(struct replay_workload *history)
{
    slowdowns_release(&history->slowdowns);
    tdestroy(history->names, free);
    free(history->jobs);
    free(history->details);
    free(history->filesystems);
    *history = (struct replay_workload){0};
}
