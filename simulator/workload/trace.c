/* A workload from a job log, with I/O drawn for some of its applications. */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "readers/reader.h"
#include "simulator/workload/workload.h"

/* The miner cannot learn an application that runs less often, or too briefly for a few bursts. */
#define LEAST_HEAVY_RUNS 5
#define LEAST_HEAVY_RUN_S 900.0

struct trace_job {
    struct appkey key;
    struct cluster_job job;
    double start_s;
    size_t place;
};

struct trace {
    struct trace_job *jobs;
    size_t count, capacity;
    double first_submit_s;
};

static int take_job(void *arg, const struct job_record *record, struct error *err)
{
    struct trace *trace = arg;
    int64_t ready_s = record->eligible_s ? record->eligible_s : record->submit_s;
    struct trace_job *logged;

    if (record->end_s <= record->start_s || record->nodes == 0)
        return 0;
    if (ARRAY_RESERVE(trace->jobs, trace->capacity, trace->count + 1) < 0)
        return error_no_memory(err);
    logged = &trace->jobs[trace->count];
    appkey_make(&logged->key, record->user, record->name, record->nodes);
    logged->place = trace->count++;
    logged->start_s = (double)record->start_s;
    logged->job = (struct cluster_job){.nodes = record->nodes,
                                       .submit_s = (double)(ready_s ? ready_s : record->start_s),
                                       .runtime_s = (double)(record->end_s - record->start_s),
                                       .limit_s = (double)record->limit_s};
    trace->first_submit_s = fmin(trace->first_submit_s, logged->job.submit_s);
    return 0;
}

struct node_change {
    double time_s;
    double nodes;
};

/* Ends come before starts. */
static int by_time(const void *a, const void *b)
{
    const struct node_change *left = a, *right = b;

    if (left->time_s != right->time_s)
        return left->time_s < right->time_s ? -1 : 1;
    return (left->nodes > right->nodes) - (left->nodes < right->nodes);
}

/* 0 when memory runs out. */
static uint32_t peak_nodes(const struct trace *trace)
{
    struct node_change *changes = calloc(2 * trace->count, sizeof *changes);
    double nodes = 0, peak = 0;

    if (!changes)
        return 0;
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_job *logged = &trace->jobs[i];

        changes[2 * i] = (struct node_change){logged->start_s, logged->job.nodes};
        changes[2 * i + 1] = (struct node_change){logged->start_s + logged->job.runtime_s,
                                                  -(double)logged->job.nodes};
    }
    qsort(changes, 2 * trace->count, sizeof *changes, by_time);
    for (size_t i = 0; i < 2 * trace->count; i++) {
        nodes += changes[i].nodes;
        peak = fmax(peak, nodes);
    }
    free(changes);
    return (uint32_t)fmin(peak, UINT32_MAX);
}

static int by_application(const void *a, const void *b)
{
    const struct trace_job *left = a, *right = b;
    int order = appkey_compare(&left->key, &right->key);

    return order ? order : (left->place > right->place) - (left->place < right->place);
}

/* One application's jobs, which lie together once the trace is sorted. */
struct trace_app {
    size_t app;
    size_t runs;
    double run_s;
};

static int add_jobs(struct workload *workload, const struct trace *trace, double until_s,
                    struct trace_app *totals)
{
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_job *logged = &trace->jobs[i];
        const struct appkey *key = &logged->key;
        struct trace_app *total;

        if ((i == 0 || appkey_compare(key, &trace->jobs[i - 1].key) != 0) &&
            !workload_add_app(workload, key->user, key->name, key->nodes))
            return -1;
        total = &totals[workload->app_count - 1];
        total->app = workload->app_count - 1;
        total->runs++;
        total->run_s += logged->job.runtime_s;
        if (logged->job.submit_s < until_s &&
            workload_add_job(workload, logged->job, total->app) < 0)
            return -1;
    }
    return 0;
}

static void draw_heavy_apps(struct workload *workload, struct trace_app *totals, double share,
                            gsl_rng *rng)
{
    double left_node_s = 0;

    for (size_t i = 0; i < workload->app_count; i++)
        left_node_s += share * totals[i].run_s * workload->apps[i].key.nodes;
    gsl_ran_shuffle(rng, totals, workload->app_count, sizeof *totals);
    for (size_t i = 0; i < workload->app_count; i++) {
        struct pattern *app = &workload->apps[totals[i].app];
        double node_s = totals[i].run_s * app->key.nodes;

        /* One that overshoots by more than it fills is passed over. */
        if (totals[i].runs < LEAST_HEAVY_RUNS || node_s > 2 * left_node_s ||
            totals[i].run_s < LEAST_HEAVY_RUN_S * (double)totals[i].runs)
            continue;
        workload_make_heavy(app, workload, rng);
        left_node_s -= node_s;
    }
}

static struct workload *build(struct trace *trace, const struct scenario *scenario, uint64_t seed,
                              bool warm_up)
{
    struct workload *workload = workload_create(scenario);
    struct trace_app *totals = calloc(trace->count, sizeof *totals);
    gsl_rng *rng = random_stream(seed, 1);
    double until_s = warm_up ? trace->first_submit_s + WORKLOAD_WARM_UP_DAYS * 86400 : INFINITY;

    qsort(trace->jobs, trace->count, sizeof *trace->jobs, by_application);
    if (workload && scenario->nodes == 0)
        workload->cluster.nodes = peak_nodes(trace);
    if (workload && totals && rng && workload->cluster.nodes > 0 &&
        add_jobs(workload, trace, until_s, totals) == 0) {
        draw_heavy_apps(workload, totals, scenario->heavy_share, rng);
        workload_finish(workload);
    } else {
        workload_destroy(workload);
        workload = NULL;
    }
    free(totals);
    gsl_rng_free(rng);
    return workload;
}

struct workload *workload_read(const char *path, const struct scenario *scenario, uint64_t seed,
                               enum workload_part part, struct error *err)
{
    struct trace trace = {.first_submit_s = INFINITY};
    const struct record_sink sink = {.arg = &trace, .job = take_job};
    const struct reader_options options = {.timezone = "UTC"};
    struct reader_report report;
    struct workload *workload = NULL;

    if (reader_read_file(path, &options, &sink, &report, err) == 0) {
        if (trace.count == 0)
            error_format(err, "%s: there is no finished job in it", path);
        else if (!(workload = build(&trace, scenario, seed, part != WORKLOAD_MEASURED)))
            error_format(err, "out of memory");
    }
    free(trace.jobs);
    return workload;
}
