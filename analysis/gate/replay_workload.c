/* Builds the simulator's workload from stored jobs, patterns and traffic. */
#include "analysis/gate/replay_workload.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/idmap.h"
#include "common/text.h"
#include "knowledgebase/job_io.h"
#include "knowledgebase/metadata_levels.h"
#include "knowledgebase/ost_list.h"
#include "policy/match.h"

/* Without counters, the storage is taken to have this many times what the jobs usually claim at
 * their busiest. */
#define ASSUMED_HEADROOM 2.0
#define BUSIEST_QUANTILE 0.99

struct workload_reader {
    struct replay_workload *workload;
    struct kb *kb;
    const struct settings *settings;
    double latest_s; /* that a job can end */
    double first_s, last_s;
    size_t other_jobs, job_stats_jobs;
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* NULL when memory runs out. */
static char *keep_text(struct replay_workload *workload, const char *text)
{
    char **kept = tfind(text, &workload->names, compare_texts);
    char *copy = kept ? *kept : strdup(text);

    if (!kept && copy && !tsearch(copy, &workload->names, compare_texts)) {
        free(copy);
        return NULL;
    }
    return copy;
}

static bool keep_texts(struct replay_workload *workload, const struct job_record *record,
                       struct cluster_job *job, struct recorded_job *recorded)
{
    char *next = recorded->id =
        malloc(strlen(record->id) + strlen(record->label) + strlen(record->name) + 3);

    if (!next)
        return false;
    recorded->label = next = stpcpy(next, record->id) + 1;
    job->name = next = stpcpy(next, record->label) + 1;
    stpcpy(next, record->name);
    job->user = keep_text(workload, record->user);
    job->qos = keep_text(workload, record->qos);
    job->partition = keep_text(workload, record->partition);
    job->account = keep_text(workload, record->account);
    job->reservation = keep_text(workload, record->reservation);
    return job->user && job->qos && job->partition && job->account && job->reservation;
}

static void set_io(struct workload_reader *reader, const struct job_record *record,
                   const struct job_io *io, struct cluster_job *job)
{
    struct replay_workload *workload = reader->workload;
    const struct measured_run *run = slowdowns_run(&workload->slowdowns, record);

    job->unmeasured = io->source == IO_UNKNOWN;
    reader->job_stats_jobs += io->source == IO_JOB_STATS;
    reader->other_jobs += !job->unmeasured && io->source != IO_JOB_STATS;
    if (run) {
        job->truth = run->pattern;
        job->runtime_s *= 1 - run->stalled_share;
        workload->pattern_jobs++;
    } else if (!job->unmeasured) {
        job->bytes = fmax(0, io->read_bytes) + fmax(0, io->write_bytes);
        job->metadata_ops = fmax(0, io->metadata_ops);
        workload->byte_jobs++;
    }
}

static int add_job(void *arg, const struct job_record *record, const struct job_io *io,
                   struct error *err)
{
    struct workload_reader *reader = arg;
    struct replay_workload *workload = reader->workload;
    size_t at = workload->cluster.job_count;
    double start_s = (double)record->start_s, end_s = (double)record->end_s;
    double eligible_s = (double)(record->eligible_s ? record->eligible_s : record->submit_s);
    double queued_s = eligible_s > 0 ? fmax(0, start_s - eligible_s) : 0;
    bool requeue = workload->selection.requeue;

    if (start_s < workload->selection.from_s || end_s <= start_s || !record->nodes)
        return 0;
    if (end_s > reader->latest_s || end_s - start_s >= CLUSTER_LONGEST_S) {
        if (workload->skipped_jobs++ == 0)
            TEXT_COPY(workload->skipped_id, record->label);
        return 0;
    }
    if (ARRAY_RESERVE(workload->jobs, workload->job_capacity, at + 1) < 0 ||
        ARRAY_RESERVE(workload->recorded, workload->recorded_capacity, at + 1) < 0)
        return error_no_memory(err);
    /* Ids come round again and repeat between clusters, so the jobs are numbered anew. */
    workload->jobs[at] = (struct cluster_job){.id = (uint32_t)++workload->cluster.job_count,
                                              .group_id = cluster_group_of(record->label),
                                              .nodes = record->nodes,
                                              .submit_s = requeue ? start_s - queued_s : start_s,
                                              .runtime_s = end_s - start_s,
                                              .limit_s = (double)record->limit_s};
    workload->recorded[at] = (struct recorded_job){.start_s = start_s,
                                                   .end_s = end_s,
                                                   .queued_s = queued_s,
                                                   .from_sacct = io->source == IO_SACCT};
    if (!keep_texts(workload, record, &workload->jobs[at], &workload->recorded[at]) ||
        !(workload->jobs[at].filesystem = keep_text(workload, io->filesystem)))
        return error_no_memory(err);
    set_io(reader, record, io, &workload->jobs[at]);
    workload->mean_queued_s +=
        ((requeue ? 0 : queued_s) - workload->mean_queued_s) / ((double)at + 1);
    reader->first_s = fmin(reader->first_s, start_s);
    reader->last_s = fmax(reader->last_s, end_s);
    return 0;
}

/* Jobs that share a node count it once each, just as the simulator will. */
static int count_nodes(struct replay_workload *workload, struct error *err)
{
    const struct recorded_job *recorded = workload->recorded;
    size_t count = workload->cluster.job_count, ended = 0;
    size_t *by_end = calloc(count, sizeof *by_end);
    double in_use = 0, peak = 0;

    if (!by_end)
        return error_no_memory(err);
    gsl_sort_index(by_end, &recorded->end_s, sizeof *recorded / sizeof(double), count);
    for (size_t i = 0; i < count; i++) {
        while (recorded[by_end[ended]].end_s <= recorded[i].start_s)
            in_use -= workload->jobs[by_end[ended++]].nodes;
        in_use += workload->jobs[i].nodes;
        peak = fmax(peak, in_use);
    }
    free(by_end);
    workload->cluster.nodes = (uint32_t)fmin(peak, INT32_MAX);
    return 0;
}

static void add_jobs_to_balance(const struct replay_workload *workload, size_t index,
                                struct traffic_balance *balance)
{
    for (size_t i = 0; i < workload->cluster.job_count; i++) {
        const struct cluster_job *job = &workload->jobs[i];
        const struct recorded_job *run = &workload->recorded[i];

        if (job->truth && strcmp(job->truth->filesystem, workload->filesystems[index].name) == 0)
            traffic_balance_add(balance, BALANCE_CERTAIN, run->start_s, run->end_s,
                                pattern_mean_bytes_per_s(job->truth) * job->runtime_s +
                                    job->truth->startup_read_bytes);
        else if (job->bytes > 0 && cluster_job_filesystem(&workload->cluster, job) == (int)index)
            traffic_balance_add(balance, run->from_sacct ? BALANCE_CLAIMED : BALANCE_CERTAIN,
                                run->start_s, run->end_s, job->bytes);
    }
}

static int take_levels(void *levels, const char *filesystem, const struct metadata_minute *minutes,
                       size_t count, struct error *err)
{
    (void)filesystem;
    (void)err;
    *(struct metadata_levels *)levels = metadata_levels_of(minutes, count);
    return 0;
}

/* A storm level says what is unusual, and not what the MDT can serve, so it slows no job here. */
static int read_metadata_capacity(const struct workload_reader *reader,
                                  struct cluster_filesystem *filesystem, struct error *err)
{
    struct metadata_levels levels = {NAN, NAN, 0};
    int64_t end_minute = (int64_t)(fmin(reader->last_s, clock_now_s()) / 60) + 1;
    int status =
        kb_metadata_minutes(reader->kb, filesystem->name, end_minute - METADATA_LEARNING_MINUTES,
                            METADATA_LEARNING_MINUTES, take_levels, &levels, err);
    struct metadata_capacity capacity =
        metadata_capacity_of(reader->settings, filesystem->name, &levels);

    filesystem->metadata_ops_per_s = capacity.origin == CAPACITY_ASSUMED ? 0 : capacity.ops_per_s;
    return status;
}

static int add_filesystem(const struct workload_reader *reader, const struct kb_filesystem *stored,
                          struct error *err)
{
    struct replay_workload *workload = reader->workload;
    size_t index = workload->cluster.filesystem_count++;
    struct cluster_filesystem *made = &workload->filesystems[index];
    const struct cluster_filesystem *main =
        &workload->filesystems[workload->cluster.main_filesystem];
    struct ost_list osts;
    int status = ost_list_read(&osts, reader->kb, reader->settings, stored->name, err);

    TEXT_COPY(made->name, stored->name);
    made->osts = (int)stored->target_count;
    made->ost_bytes_per_s = osts.mean_bytes_per_s;
    workload->recorded_filesystems[index].capacity_assumed = osts.assumed;
    ost_list_release(&osts);
    if (made->osts * made->ost_bytes_per_s > main->osts * main->ost_bytes_per_s)
        workload->cluster.main_filesystem = index;
    if (status < 0 || read_metadata_capacity(reader, made, err) < 0)
        return -1;
    return traffic_balance_read(&workload->recorded_filesystems[index].balance, reader->kb, stored,
                                reader->first_s, reader->last_s, err);
}

static void use_counters(struct replay_workload *workload)
{
    size_t main = workload->cluster.main_filesystem;
    const struct recorded_filesystem *served = &workload->recorded_filesystems[main];

    for (size_t i = 0; i < workload->cluster.filesystem_count; i++) {
        struct recorded_filesystem *recorded = &workload->recorded_filesystems[i];

        add_jobs_to_balance(workload, i, &recorded->balance);
        recorded->totals = traffic_balance_close(&recorded->balance);
        workload->filesystems[i].background_bytes_per_s = recorded->totals.unexplained_bytes /
                                                          fmax(1, recorded->totals.known_s) /
                                                          workload->filesystems[i].osts;
    }
    for (size_t i = 0; i < workload->cluster.job_count; i++) {
        struct cluster_job *job = &workload->jobs[i];
        const struct recorded_job *run = &workload->recorded[i];

        if (run->from_sacct) {
            job->local_bytes =
                job->bytes *
                (1 - traffic_balance_credible(&served->balance, run->start_s, run->end_s));
            job->bytes -= job->local_bytes;
        }
    }
    workload->has_counters = true;
    workload->capacity_bytes_per_s =
        workload->filesystems[main].osts * workload->filesystems[main].ost_bytes_per_s;
    workload->least_capacity_bytes_per_s = served->totals.peak_bytes_per_s;
}

/* replay_run gives it its OSTs. */
static int assume_filesystem(const struct workload_reader *reader, struct error *err)
{
    struct replay_workload *workload = reader->workload;
    const char *name = reader->settings->forecast.filesystem;
    struct traffic_balance demand;
    int status = traffic_balance_create(&demand, reader->first_s, reader->last_s, err);

    if (!*name)
        name = workload->slowdowns.pattern_count ? workload->slowdowns.patterns->filesystem
                                                 : "default";
    TEXT_COPY(workload->filesystems->name, name);
    workload->cluster.filesystem_count = 1;
    workload->recorded_filesystems->capacity_assumed = true;
    if (status == 0) {
        add_jobs_to_balance(workload, 0, &demand);
        traffic_balance_close(&demand);
        workload->least_capacity_bytes_per_s = traffic_balance_demand(&demand, BUSIEST_QUANTILE);
    }
    workload->filesystems->ost_bytes_per_s = settings_ost_capacity(reader->settings, name);
    workload->capacity_bytes_per_s = fmax(ASSUMED_HEADROOM * workload->least_capacity_bytes_per_s,
                                          workload->filesystems->ost_bytes_per_s);
    traffic_balance_release(&demand);
    return status;
}

static int read_filesystems(const struct workload_reader *reader, struct error *err)
{
    struct replay_workload *workload = reader->workload;
    struct kb_filesystem *stored;
    size_t count;
    int status = 0;

    if (kb_filesystems(reader->kb, &stored, &count, err) < 0)
        return -1;
    workload->cluster.filesystems = workload->filesystems =
        calloc(count + 1, sizeof *workload->filesystems);
    workload->recorded_filesystems = calloc(count + 1, sizeof *workload->recorded_filesystems);
    if (!workload->filesystems || !workload->recorded_filesystems)
        status = error_no_memory(err);
    for (size_t i = 0; status == 0 && i < count; i++) {
        progress_tell(&workload->selection.progress, "reading the traffic", i, count);
        if (stored[i].target_count > 0)
            status = add_filesystem(reader, &stored[i], err);
    }
    free(stored);
    if (status == 0 && workload->cluster.filesystem_count == 0)
        return assume_filesystem(reader, err);
    if (status == 0)
        use_counters(workload);
    return status;
}

struct array_total {
    double bytes, first_s, last_s;
};

/* A job is heavy by its own mean rate, or by that of its array as a whole. */
static int mark_heavy(const struct workload_reader *reader, struct error *err)
{
    struct replay_workload *workload = reader->workload;
    double least = match_heavy_bytes_per_s(
        reader->settings, workload->filesystems[workload->cluster.main_filesystem].name);
    struct idmap arrays = {0};
    int status = 0;

    for (size_t i = 0; status == 0 && i < workload->cluster.job_count; i++) {
        struct array_total *array;

        if (!workload->jobs[i].group_id || workload->jobs[i].bytes == 0)
            continue;
        if (!(array = idmap_obtain(&arrays, workload->jobs[i].group_id, sizeof *array))) {
            status = error_no_memory(err);
            continue;
        }
        array->bytes += workload->jobs[i].bytes;
        array->first_s = array->first_s > 0 ? array->first_s : workload->recorded[i].start_s;
        array->last_s = fmax(array->last_s, workload->recorded[i].end_s);
    }
    for (size_t i = 0; i < workload->cluster.job_count; i++) {
        struct cluster_job *job = &workload->jobs[i];
        const struct array_total *array = idmap_find(&arrays, job->group_id);

        job->heavy =
            job->bytes >= least * job->runtime_s ||
            job->metadata_ops >= reader->settings->forecast.heavy_ops_per_s * job->runtime_s ||
            (array && array->bytes >= least * (array->last_s - array->first_s));
    }
    idmap_clear(&arrays);
    return status;
}

static int read_all(struct workload_reader *reader, struct error *err)
{
    struct replay_workload *workload = reader->workload;
    const struct replay_selection *selection = &workload->selection;
    struct slowdowns *slowdowns = &workload->slowdowns;
    struct slowdown_filter runs = {selection->from_s, selection->to_s,
                                   .progress = selection->progress};
    struct kb_job_filter jobs = {(int64_t)selection->from_s, .to_s = (int64_t)selection->to_s};

    if (slowdowns_measure(slowdowns, reader->kb, reader->settings, &runs, err) < 0 ||
        kb_job_io_each(reader->kb, &jobs, false, add_job, reader, err) < 0)
        return -1;
    if ((workload->lacks_io = workload->pattern_jobs + workload->byte_jobs == 0))
        return error_set(err, slowdowns->pattern_count
                                  ? "no job of a heavy application started in that time"
                                  : "no job's I/O is known; run 'iogate mine' first, or import "
                                    "sacct's steps with 'iogate import --sacct'");
    workload->snapshot = snapshot_create(slowdowns->patterns, slowdowns->pattern_count, 0);
    if (!workload->snapshot)
        return error_no_memory(err);
    snapshot_set_rules(workload->snapshot, &slowdowns->mining->rules);
    workload->cluster.snapshot = workload->snapshot;
    workload->cluster.jobs = workload->jobs;
    workload->cluster.nodes = selection->nodes;
    if (reader->other_jobs + reader->job_stats_jobs > 0)
        workload->cluster.source =
            reader->other_jobs > reader->job_stats_jobs ? CLUSTER_SACCT : CLUSTER_JOB_STATS;
    if ((!selection->nodes && count_nodes(workload, err) < 0) || read_filesystems(reader, err) < 0)
        return -1;
    return mark_heavy(reader, err);
}

int replay_workload_read(struct replay_workload *workload, struct kb *kb,
                         const struct settings *settings, const struct replay_selection *selection,
                         struct error *err)
{
    struct workload_reader reader = {workload, kb, settings, clock_now_s() + CLUSTER_LONGEST_S / 2,
                                     .first_s = INFINITY};
    int status;

    *workload = (struct replay_workload){.selection = *selection};
    if (kb_view_begin(kb, err) < 0)
        return -1;
    status = read_all(&reader, err);
    kb_view_end(kb);
    return status;
}

void replay_workload_release(struct replay_workload *workload)
{
    for (size_t i = 0; i < workload->cluster.job_count; i++)
        free(workload->recorded[i].id);
    for (size_t i = 0; i < workload->cluster.filesystem_count; i++)
        traffic_balance_release(&workload->recorded_filesystems[i].balance);
    slowdowns_release(&workload->slowdowns);
    snapshot_destroy(workload->snapshot);
    tdestroy(workload->names, free);
    free(workload->jobs);
    free(workload->recorded);
    free(workload->filesystems);
    free(workload->recorded_filesystems);
    *workload = (struct replay_workload){0};
}
