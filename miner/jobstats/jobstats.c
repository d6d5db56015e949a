/* Sets what job_stats show of each application against the inference. */
#include "miner/jobstats/jobstats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/jobstats.h"
#include "miner/jobstats/chosen_jobs.h"
#include "miner/jobstats/job_traffic.h"
#include "miner/math/median.h"

/* Below this share of traffic with a job's id, the lack of one says nothing. */
#define RELIABLE_SHARE 0.5
#define SHARE_SAMPLES 2e7 /* of the OSTs' counters, read to tell that share */
#define SHARE_LEAST_MS 3600e3

struct jobstats_work {
    const struct miner_input *input;
    struct job_measurement *jobs;
    size_t job_count;
    bool *reliable;                        /* for each of input->filesystems */
    double *values;                        /* scratch for medians: one for each job */
    double *period_errors, *volume_errors; /* one for each application */
    size_t error_count;
    struct jobstats_report *report;
};

int jobstats_last_s(struct kb *kb, double *last_s, struct error *err)
{
    int rc = 0;

    *last_s = 0;
    for (int of_mdt = 0; of_mdt <= 1 && rc == 0; of_mdt++) {
        struct job_stats_span *spans;
        size_t count;

        rc = (of_mdt ? kb_job_metadata_spans : kb_job_stats_spans)(kb, NULL, &spans, &count, err);
        if (rc == 0 && count > 0)
            *last_s = fmax(*last_s, (double)spans[count - 1].last_ms / 1000);
        free(spans);
    }
    return rc;
}

static int choose_jobs(struct jobstats_work *work, struct error *err)
{
    struct job_stats_span *spans;
    struct chosen_job *chosen = NULL;
    size_t span_count, count = 0;
    int rc = kb_job_stats_spans(work->input->kb, NULL, &spans, &span_count, err);

    if (rc == 0)
        rc = chosen_jobs_list(work->input, spans, span_count, &chosen, &count, err);
    if (rc == 0 && !(work->jobs = calloc(count + 1, sizeof *work->jobs)))
        rc = error_no_memory(err);
    for (size_t i = 0; work->jobs && i < count; i++)
        work->jobs[work->job_count++] =
            (struct job_measurement){.id = chosen[i].id,
                                     .app = chosen[i].app,
                                     .from_s = chosen[i].from_s,
                                     .to_s = chosen[i].to_s,
                                     .from_start = chosen[i].from_start};
    for (struct job_measurement *job = work->jobs; job < work->jobs + work->job_count; job++)
        job->stats_id = run_log_stats_id(work->input->log, job->id, &job->share);
    free(chosen);
    free(spans);
    return rc;
}

/* Adds the newest unbroken job_stats of `filesystem` (NULL: any), at most `reach_ms` of them. */
static int add_share(struct jobstats_work *work, const char *filesystem, double reach_ms,
                     bool *reliable, struct error *err)
{
    struct kb_traffic_filter filter = {.filesystem = filesystem};
    struct jobstats_report *report = work->report;
    struct job_stats_span *spans;
    struct job_share share = {0};
    size_t count;
    int rc = kb_job_stats_spans(work->input->kb, filesystem, &spans, &count, err);
    size_t pick = count - 1;

    /* A short last span may be no more than a collector's restart. */
    for (size_t i = count; rc == 0 && i-- > 0 &&
                           (double)(spans[pick].last_ms - spans[pick].first_ms) < SHARE_LEAST_MS;)
        pick = spans[i].last_ms - spans[i].first_ms > spans[pick].last_ms - spans[pick].first_ms
                   ? i
                   : pick;
    if (rc == 0 && count > 0) {
        filter.to_ms = spans[pick].last_ms;
        filter.from_ms =
            (int64_t)fmax((double)spans[pick].first_ms, (double)filter.to_ms - reach_ms);
        report->since_s = fmin(report->since_s, (double)filter.from_ms / 1000);
        rc = kb_job_share(work->input->kb, &filter, &share, err);
    }
    free(spans);
    report->bytes += share.job_bytes + share.unattributed_bytes;
    report->unattributed_bytes += share.unattributed_bytes;
    *reliable = share.job_bytes > RELIABLE_SHARE * (share.job_bytes + share.unattributed_bytes);
    return rc;
}

static int find_shares(struct jobstats_work *work, struct error *err)
{
    const struct miner_input *input = work->input;

    work->report->since_s = INFINITY;
    if (input->filesystem_count == 0)
        return add_share(work, NULL, 24 * SHARE_LEAST_MS, work->reliable, err);
    for (size_t i = 0; i < input->filesystem_count; i++) {
        const struct kb_filesystem *filesystem = &input->filesystems[i];
        double reach_ms =
            SHARE_SAMPLES * (double)filesystem->step_ms / (double)filesystem->target_count;

        if (add_share(work, filesystem->name, fmax(reach_ms, SHARE_LEAST_MS), &work->reliable[i],
                      err) < 0)
            return -1;
    }
    return 0;
}

/* NULL asks whether any file system is. */
static bool is_reliable(const struct jobstats_work *work, const char *filesystem)
{
    for (size_t i = 0; i < work->input->filesystem_count; i++)
        if (work->reliable[i] &&
            (!filesystem || strcmp(filesystem, work->input->filesystems[i].name) == 0))
            return true;
    return work->input->filesystem_count == 0 && *work->reliable;
}

/* One application's jobs. */
struct app_jobs {
    const struct job_measurement *jobs;
    size_t count;
    const struct pattern *model; /* of the job that most others are like */
};

static bool is_like(const struct job_measurement *job, const struct pattern *model)
{
    const struct pattern *pattern = &job->result.pattern;

    return job->result.heavy && pattern->steady == model->steady &&
           strcmp(pattern->filesystem, model->filesystem) == 0;
}

static void choose_model(struct app_jobs *sample)
{
    size_t most = 0;

    for (size_t i = 0; i < sample->count; i++) {
        size_t alike = 0;

        for (size_t j = 0; sample->jobs[i].result.heavy && j < sample->count; j++)
            alike += is_like(&sample->jobs[j], &sample->jobs[i].result.pattern);
        if (alike > 0 && alike >= most) {
            most = alike;
            sample->model = &sample->jobs[i].result.pattern;
        }
    }
}

static void take_medians(const struct app_jobs *sample, double *values, struct pattern *pattern)
{
    static const size_t members[] = {
        offsetof(struct pattern, period_s),          offsetof(struct pattern, burst_bytes),
        offsetof(struct pattern, burst_bytes_per_s), offsetof(struct pattern, first_burst_s),
        offsetof(struct pattern, read_share),        offsetof(struct pattern, startup_read_bytes),
        offsetof(struct pattern, startup_read_s),
    };
    size_t count = 0, lower_bounds = 0;

    *pattern = *sample->model;
    for (size_t member = 0; member < ARRAY_LENGTH(members); member++, count = 0) {
        for (size_t i = 0; i < sample->count; i++)
            if (is_like(&sample->jobs[i], sample->model))
                values[count++] = *(const double *)((const char *)&sample->jobs[i].result.pattern +
                                                    members[member]);
        *(double *)((char *)pattern + members[member]) = median_of(values, count);
    }
    for (size_t i = 0; i < sample->count; i++) {
        if (is_like(&sample->jobs[i], sample->model)) {
            values[count++] = sample->jobs[i].result.pattern.footprint;
            lower_bounds += sample->jobs[i].result.pattern.peak_is_lower_bound;
        }
    }
    pattern->footprint = (int)lround(median_of(values, count));
    pattern->peak_is_lower_bound = 2 * lower_bounds >= count;
    pattern->confidence = 1; /* Lustre itself named the owner */
}

static void summarise(const struct jobstats_work *work, struct app_jobs *sample,
                      struct detection *detection)
{
    const struct miner_settings *settings = &work->input->settings->miner;
    double bytes = 0;

    *detection = (struct detection){.examined_runs = (int)sample->count};
    for (size_t i = 0; i < sample->count; i++) {
        detection->supporting_runs += sample->jobs[i].result.heavy;
        bytes += sample->jobs[i].bytes;
    }
    text_append(detection->evidence, sizeof(detection->evidence),
                "job_stats show heavy I/O in %d of %zu measured run%s, which moved %s in all",
                detection->supporting_runs, sample->count, text_plural(sample->count),
                units_bytes(bytes).text);
    choose_model(sample);
    detection->has_pattern =
        sample->model &&
        miner_has_support(settings, detection->supporting_runs, detection->examined_runs);
    if (detection->has_pattern)
        take_medians(sample, work->values, &detection->pattern);
    else if (detection->supporting_runs > 0)
        text_append(detection->evidence, sizeof(detection->evidence),
                    "; a pattern needs %.0f%% of them", 100 * settings->min_support);
}

static void compare(struct jobstats_work *work, const struct detection *inferred,
                    const struct detection *found)
{
    struct jobstats_report *report = work->report;
    int min_runs = work->input->settings->miner.min_runs;

    if (inferred->examined_runs < min_runs || found->examined_runs < min_runs)
        return;
    report->compared++;
    report->by_both += inferred->has_pattern && found->has_pattern;
    report->by_measurement_only += !inferred->has_pattern && found->has_pattern;
    report->by_inference_only += inferred->has_pattern && !found->has_pattern;
    if (inferred->has_pattern && found->has_pattern && !inferred->pattern.steady &&
        !found->pattern.steady) {
        work->period_errors[work->error_count] =
            fabs(inferred->pattern.period_s / found->pattern.period_s - 1);
        work->volume_errors[work->error_count++] =
            fabs(inferred->pattern.burst_bytes / found->pattern.burst_bytes - 1);
    }
}

/* An inferred pattern yields only where job_stats see its file system, and saw enough runs. */
static bool overrides_inference(const struct jobstats_work *work, const struct detection *inferred,
                                const struct detection *found)
{
    if (!inferred->has_pattern)
        return found->has_pattern || is_reliable(work, NULL);
    return is_reliable(work, inferred->pattern.filesystem) &&
           (found->examined_runs >= inferred->examined_runs ||
            found->examined_runs >= work->input->settings->miner.min_runs);
}

static bool revise(struct jobstats_work *work, struct app_jobs *sample, struct detection *inferred)
{
    struct detection found;

    summarise(work, sample, &found);
    if (!overrides_inference(work, inferred, &found)) {
        text_append(inferred->evidence, sizeof(inferred->evidence),
                    "\n%s; they see too little to decide", found.evidence);
        return false;
    }
    compare(work, inferred, &found);
    if (inferred->examined_runs > 0)
        text_append(found.evidence, sizeof(found.evidence),
                    "\nthe inference from the OSTs' counters %s: %.*s",
                    inferred->has_pattern == found.has_pattern ? "agrees" : "disagrees",
                    (int)strcspn(inferred->evidence, "\n"), inferred->evidence);
    *inferred = found;
    return true;
}

static int compare_apps(const void *a, const void *b)
{
    const struct job_measurement *first = a, *second = b;

    if (first->app != second->app)
        return first->app < second->app ? -1 : 1;
    return (first->from_s > second->from_s) - (first->from_s < second->from_s);
}

static int revise_all(struct jobstats_work *work, struct detections *detections, struct error *err)
{
    size_t apps = work->input->log->count;

    work->reliable = calloc(work->input->filesystem_count + 1, sizeof(*work->reliable));
    work->values = calloc(work->job_count + 2 * apps, sizeof(*work->values));
    if (!work->reliable || !work->values)
        return error_no_memory(err);
    work->period_errors = work->values + work->job_count;
    work->volume_errors = work->period_errors + apps;
    if (find_shares(work, err) < 0 ||
        job_traffic_read(work->input, work->jobs, work->job_count, false, err) < 0)
        return -1;
    qsort(work->jobs, work->job_count, sizeof(*work->jobs), compare_apps);
    for (size_t first = 0, end = 0; first < work->job_count; first = end) {
        size_t app = work->jobs[first].app;

        while (end < work->job_count && work->jobs[end].app == app)
            end++;
        struct detection detection;

        detections_get(detections, app, &detection);
        detection.from_jobstats =
            revise(work, &(struct app_jobs){work->jobs + first, end - first, NULL}, &detection);
        if (detections_put(detections, app, &detection, err) < 0)
            return -1;
    }
    work->report->runs = work->job_count;
    work->report->period_error = median_of(work->period_errors, work->error_count);
    work->report->volume_error = median_of(work->volume_errors, work->error_count);
    return 0;
}

int jobstats_prepare(const struct miner_input *input, struct error *err)
{
    struct jobstats_work work = {.input = input};
    int rc = choose_jobs(&work, err);

    if (rc == 0)
        rc = job_traffic_read(input, work.jobs, work.job_count, true, err);
    free(work.jobs);
    return rc;
}

int jobstats_revise(const struct miner_input *input, struct detections *detections,
                    struct jobstats_report *report, struct error *err)
{
    struct jobstats_work work = {.input = input, .report = report};
    int rc = choose_jobs(&work, err);

    *report = (struct jobstats_report){0};
    if (rc == 0 && work.job_count > 0)
        rc = revise_all(&work, detections, err);
    free(work.jobs);
    free(work.reliable);
    free(work.values);
    return rc;
}
