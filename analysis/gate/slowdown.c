/* Reads each heavy run's traffic, times its bursts and sums up the load around it. */
#include "analysis/gate/slowdown.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/gate/burst_timing.h"
#include "analysis/gate/slowdown_bound.h"
#include "common/array.h"
#include "common/text.h"
#include "knowledgebase/jobs.h"
#include "knowledgebase/ost_list.h"
#include "knowledgebase/traffic.h"
#include "loadtable/histogram.h"

/* These bound the time and memory that one run takes. */
#define MAX_CELLS_PER_PERIOD 256
#define MAX_GRID_CELLS (8 << 20)
/* However many applications there are, this many runs of each are timed. */
#define MIN_TIMED 4

struct measurement {
    struct slowdowns *result;
    size_t capacity;
    struct kb *kb;
    const struct settings *settings;
    const struct slowdown_filter *filter;
    struct kb_filesystem *filesystems;
    size_t filesystem_count;
    struct heavy_runs spans;
    size_t quota;              /* of timed runs for each application */
    const char *capacities_of; /* the file system of the application at hand */
    struct ost_list capacities;
};

static int read_patterns(struct measurement *work, struct error *err)
{
    struct slowdowns *result = work->result;
    const struct appkey *wanted = work->filter->key;
    struct application *apps;
    size_t count;

    if (!(result->mining = calloc(1, sizeof *result->mining)))
        return error_no_memory(err);
    if (kb_mining(work->kb, result->mining, err) < 0 ||
        kb_apps_list(work->kb, &apps, &count, err) < 0)
        return -1;
    result->patterns = calloc(count + 1, sizeof *result->patterns);
    for (size_t i = 0; result->patterns && i < count; i++)
        if (apps[i].status == APP_VALIDATED &&
            (!wanted || appkey_compare(wanted, &apps[i].pattern.key) == 0))
            result->patterns[result->pattern_count++] = apps[i].pattern;
    free(apps);
    return result->patterns ? 0 : error_no_memory(err);
}

static int compare_key(const void *key, const void *pattern)
{
    return appkey_compare(key, &((const struct pattern *)pattern)->key);
}

const struct pattern *slowdowns_pattern(const struct slowdowns *result,
                                        const struct job_record *job)
{
    struct appkey key;

    if (!appkey_of_job(&key, &result->mining->rules, job->user, job->name, job->nodes))
        return NULL;
    return bsearch(&key, result->patterns, result->pattern_count, sizeof *result->patterns,
                   compare_key);
}

static int add_span(struct heavy_runs *spans, const struct measured_run *run)
{
    if (ARRAY_RESERVE(spans->items, spans->capacity, spans->count + 1) < 0)
        return -1;
    spans->items[spans->count++] = (struct heavy_run){run->pattern, run->start_s, run->end_s};
    spans->longest_s = fmax(spans->longest_s, run->end_s - run->start_s);
    return 0;
}

static int add_run(void *arg, const struct job_record *job, struct error *err)
{
    struct measurement *work = arg;
    struct slowdowns *result = work->result;
    struct measured_run run = {.start_s = (double)job->start_s, .end_s = (double)job->end_s};

    if (run.start_s < work->filter->from_s || !(run.pattern = slowdowns_pattern(result, job)))
        return 0;
    if (ARRAY_RESERVE(result->runs, work->capacity, result->count + 1) < 0 ||
        add_span(&work->spans, &run) < 0)
        return error_no_memory(err);
    TEXT_COPY(run.id, job->id);
    TEXT_COPY(run.label, job->label);
    run.burst_s = run.period_s = run.io_s = run.slowdown = NAN;
    result->runs[result->count++] = run;
    return 0;
}

static int compare_runs(const void *left, const void *right)
{
    const struct measured_run *a = left, *b = right;

    if (a->pattern != b->pattern)
        return a->pattern < b->pattern ? -1 : 1;
    if (a->start_s != b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    return strverscmp(a->id, b->id);
}

const struct measured_run *slowdowns_run(const struct slowdowns *result,
                                         const struct job_record *job)
{
    struct measured_run key = {slowdowns_pattern(result, job), .start_s = (double)job->start_s};

    if (!key.pattern || result->count == 0)
        return NULL;
    TEXT_COPY(key.id, job->id);
    return bsearch(&key, result->runs, result->count, sizeof key, compare_runs);
}

static void keep_newest(struct slowdowns *result, size_t max_runs)
{
    size_t kept = 0;

    for (size_t i = 0; i < result->count; i++)
        if (max_runs == 0 || max_runs >= result->count - i ||
            result->runs[i + max_runs].pattern != result->runs[i].pattern)
            result->runs[kept++] = result->runs[i];
    result->count = kept;
}

/* Plays cells [from, to) of each used target into the load table's own histogram. */
static int sum_load(struct run_load *load, const struct load_settings *shape,
                    const double *capacities, const struct run_traffic *traffic, const double *uses,
                    size_t from, size_t to)
{
    double step_s = traffic->step_s, all_uses = 0;

    for (size_t target = 0; target < traffic->targets; target++) {
        const float *row = traffic->bytes_per_s + target * traffic->length;
        struct histogram *histogram;
        struct load_ost ost;

        if (uses[target] == 0)
            continue;
        if (!(histogram = histogram_create(shape, capacities[target])))
            return -1;
        for (size_t i = from; i < to; i++)
            if (!isnan(row[i]))
                histogram_add(histogram, (double)(i - from) * step_s,
                              (double)(i - from + 1) * step_s, 0, row[i] * step_s);
        histogram_summarize(histogram, (double)(to - from) * step_s, &ost);
        free(histogram);
        if (!ost.known)
            continue;
        all_uses += uses[target];
        load->utilization += uses[target] * ost.mean_bytes_per_s / ost.capacity_bytes_per_s;
        for (int band = 0; band < shape->bands; band++)
            load->band_share[band] += (float)uses[target] * ost.band_share[band];
    }
    load->known = all_uses > 0;
    load->utilization = load->known ? load->utilization / all_uses : NAN;
    for (int band = 0; load->known && band < shape->bands; band++)
        load->band_share[band] /= (float)all_uses;
    return 0;
}

static int sum_loads(struct measured_run *run, const struct measurement *work,
                     const struct run_traffic *traffic, const double *uses)
{
    const struct load_settings *table = &work->settings->load;
    const double *capacities = work->capacities.bytes_per_s;
    struct load_settings whole_run = *table;

    run->ost_capacity_bytes_per_s = work->capacities.mean_bytes_per_s;
    whole_run.windows = 1;
    whole_run.window_s = whole_run.stale_after_s = (double)traffic->length * traffic->step_s;
    if (sum_load(&run->at_start, table, capacities, traffic, uses, 0, traffic->first_cell) < 0)
        return -1;
    return sum_load(&run->met, &whole_run, capacities, traffic, uses, traffic->first_cell,
                    traffic->length);
}

/* Time without counters is taken to be like the rest. */
static double least_slowdown(const struct measurement *work, const struct measured_run *run,
                             const struct run_traffic *traffic)
{
    size_t cells = traffic->length - traffic->first_cell, known = 0;
    double length_s = (double)cells * traffic->step_s, sum = 0;

    for (size_t target = 0; target < traffic->targets; target++) {
        const float *row = traffic->bytes_per_s + target * traffic->length + traffic->first_cell;

        for (size_t i = 0; i < cells; i++) {
            sum += isnan(row[i]) ? 0 : row[i];
            known += !isnan(row[i]);
        }
    }
    if (known == 0)
        return 1;
    return slowdown_lower_bound(
        &work->spans, &(struct heavy_run){run->pattern, run->start_s, run->start_s + length_s},
        sum / (double)known * (double)traffic->targets * length_s);
}

static int measure_in_grid(struct measured_run *run, const struct measurement *work,
                           struct traffic_grid *grid, size_t first_cell, struct error *err)
{
    struct run_traffic traffic = {grid->write_bytes_per_s,      grid->target_count, grid->length,
                                  (double)grid->step_ms / 1000, first_cell,         0};
    struct burst_timing timing = {.target_uses = calloc(traffic.targets + 1, sizeof(double))};
    int status;

    if (!timing.target_uses)
        return error_no_memory(err);
    for (size_t i = 0; i < traffic.targets * traffic.length; i++)
        traffic.bytes_per_s[i] += grid->read_bytes_per_s[i];
    traffic.least_slowdown = least_slowdown(work, run, &traffic);
    status = burst_timing_measure(&timing, &traffic, run->pattern, err);
    if (status == 0 && timing.bursts > 0 && timing.burst_s > 0) {
        run->bursts = timing.bursts;
        run->burst_s = timing.burst_s;
        run->period_s = timing.period_s;
        run->io_s = (run->end_s - run->start_s) * timing.burst_s / timing.period_s;
        if (sum_loads(run, work, &traffic, timing.target_uses) < 0)
            status = error_no_memory(err);
    }
    free(timing.target_uses);
    return status;
}

static const struct kb_filesystem *find_filesystem(const struct measurement *work, const char *name)
{
    for (size_t i = 0; i < work->filesystem_count; i++)
        if (strcmp(work->filesystems[i].name, name) == 0 && work->filesystems[i].step_ms > 0)
            return &work->filesystems[i];
    return NULL;
}

static int measure_run(const struct measurement *work, struct measured_run *run, struct error *err)
{
    const struct kb_filesystem *filesystem = find_filesystem(work, run->pattern->filesystem);
    const struct load_settings *table = &work->settings->load;
    double period_s = run->pattern->period_s, span_s = table->window_s * table->windows;
    double length_s = fmin(run->end_s - run->start_s, SLOWDOWN_MAX_PERIODS * period_s);

    if (!filesystem || !(period_s > 0) || length_s <= 0 ||
        run->end_s * 1000 <= (double)filesystem->first_ms ||
        run->start_s * 1000 >= (double)filesystem->last_ms)
        return 0;

    double finest_s = fmax(period_s / MAX_CELLS_PER_PERIOD,
                           (span_s + length_s) * (double)filesystem->target_count / MAX_GRID_CELLS);
    int64_t step_ms =
        filesystem->step_ms * (int64_t)ceil(finest_s * 1000 / (double)filesystem->step_ms);
    int64_t before = (int64_t)ceil(span_s * 1000 / (double)step_ms);
    int64_t start_ms = (int64_t)(run->start_s * 1000);
    /* Cells that line up with the samples keep the edges sharp. */
    int64_t skew_ms = ((start_ms - filesystem->first_ms) % step_ms + step_ms) % step_ms;
    struct traffic_grid *grid =
        kb_traffic_grid(work->kb, filesystem->name, start_ms - skew_ms - before * step_ms, step_ms,
                        before + (int64_t)(length_s * 1000) / step_ms + 1, err);
    int status = grid ? measure_in_grid(run, work, grid, before, err) : -1;

    traffic_grid_destroy(grid);
    return status;
}

/* Not the single shortest, which would be the one with the largest error of measurement. An
 * application that only runs in campaigns has no good run, but its pattern is without contention.
 */
static int compare_with_best(struct measured_run *runs, size_t count, struct error *err)
{
    double *times_s = calloc(count, sizeof *times_s);
    double alone_s = pattern_io_share(runs->pattern) * runs->pattern->period_s;
    size_t timed = 0;

    if (!times_s)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++)
        if (runs[i].bursts > 0)
            times_s[timed++] = runs[i].burst_s;
    gsl_sort(times_s, 1, timed);
    for (size_t i = 0; i < count; i++)
        if (runs[i].bursts > 0)
            runs[i].slowdown = fmax(1, runs[i].burst_s / fmin(times_s[timed / 10], alone_s));
    free(times_s);
    return 0;
}

/* Most applications use the file system of the one before. */
static int read_capacities(struct measurement *work, const char *filesystem, struct error *err)
{
    if (work->capacities_of && strcmp(work->capacities_of, filesystem) == 0)
        return 0;
    ost_list_release(&work->capacities);
    work->capacities_of = filesystem;
    return ost_list_read(&work->capacities, work->kb, work->settings, filesystem, err);
}

/* The index of the `turn`th of an even sample, or `count` after its last. */
static size_t sampled(const struct measurement *work, size_t turn, size_t count)
{
    return work->quota == 0 || count <= work->quota ? turn : turn * count / work->quota;
}

static int measure_application(struct measurement *work, struct measured_run *runs, size_t count,
                               struct error *err)
{
    struct slowdowns *result = work->result;
    int status = read_capacities(work, runs->pattern->filesystem, err);

    result->capacity_assumed |= work->capacities.assumed;
    for (size_t turn = 0, i; status == 0 && (i = sampled(work, turn, count)) < count; turn++) {
        progress_tell(&work->filter->progress, "timing heavy runs",
                      (size_t)(runs - result->runs) + i, result->count);
        status = measure_run(work, &runs[i], err);
        result->measured += runs[i].bursts > 0;
    }
    if (status < 0 || compare_with_best(runs, count, err) < 0)
        return -1;
    for (size_t turn = 0, i; (i = sampled(work, turn, count)) < count; turn++) {
        const struct measured_run *run = &runs[i];

        for (; run->bursts > 0 && i < sampled(work, turn + 1, count); i++)
            runs[i].stalled_share = run->burst_s / run->period_s * (1 - 1 / run->slowdown);
    }
    return 0;
}

/* How many runs from `first` on are of its application. */
static size_t runs_of_application(const struct slowdowns *result, size_t first)
{
    size_t end = first;

    while (end < result->count && result->runs[end].pattern == result->runs[first].pattern)
        end++;
    return end - first;
}

static size_t choose_quota(const struct slowdowns *result)
{
    for (size_t quota = SLOWDOWN_MAX_TIMED; quota > MIN_TIMED; quota = quota * 3 / 4) {
        size_t timed = 0;

        for (size_t first = 0, count; (count = runs_of_application(result, first)); first += count)
            timed += count < quota ? count : quota;
        if (timed <= SLOWDOWN_MAX_TIMED)
            return quota;
    }
    return MIN_TIMED;
}

static int measure_runs(struct measurement *work, struct error *err)
{
    struct slowdowns *result = work->result;
    struct kb_job_filter jobs = {.from_s = (int64_t)work->filter->from_s,
                                 .to_s = (int64_t)work->filter->to_s};

    if (read_patterns(work, err) < 0 ||
        kb_filesystems(work->kb, &work->filesystems, &work->filesystem_count, err) < 0 ||
        (result->pattern_count > 0 && kb_jobs_each(work->kb, &jobs, add_run, work, err) < 0))
        return -1;
    if (result->count > 0)
        qsort(result->runs, result->count, sizeof *result->runs, compare_runs);
    keep_newest(result, work->filter->max_runs);
    work->quota = choose_quota(result);
    for (size_t first = 0, count; (count = runs_of_application(result, first)); first += count)
        if (measure_application(work, result->runs + first, count, err) < 0)
            return -1;
    return 0;
}

int slowdowns_measure(struct slowdowns *result, struct kb *kb, const struct settings *settings,
                      const struct slowdown_filter *filter, struct error *err)
{
    struct measurement work = {.result = result, .kb = kb, .settings = settings, .filter = filter};
    int status;

    *result = (struct slowdowns){0};
    if (kb_view_begin(kb, err) < 0)
        return -1;
    status = measure_runs(&work, err);
    kb_view_end(kb);
    ost_list_release(&work.capacities);
    free(work.filesystems);
    free(work.spans.items);
    return status;
}

void slowdowns_release(struct slowdowns *result)
{
    free(result->mining);
    free(result->patterns);
    free(result->runs);
    *result = (struct slowdowns){0};
}
