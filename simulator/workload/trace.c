/* A workload from a job log, with I/O drawn for some of its programs. */
#include "simulator/workload/trace.h"

#include <ctype.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "readers/reader.h"

/* A program that runs more briefly has no time for a burst or two. */
#define LEAST_HEAVY_RUN_S 900.0
#define DRIFT 0.3 /* of the logarithm of a volume, from one name or size to another */

struct trace_job {
    struct appkey key;
    uint64_t program;
    struct cluster_job job;
    double start_s;
    size_t place;
};

struct trace {
    struct trace_job *jobs;
    size_t count, capacity;
    double first_submit_s;
};

/* A user's names that differ only in their digits are one program, at any size. An SWF trace has
 * only a number for a name. Under a name that says nothing, each size is a program. */
static uint64_t program_of(const struct appkey *key)
{
    bool is_default = strcmp(key->name, "sbatch") == 0 || strcmp(key->name, "wrap") == 0 ||
                      strcmp(key->name, "bash") == 0;
    bool is_number = !key->name[strspn(key->name, "0123456789")];
    uint64_t hash = is_default ? key->nodes : 0;

    for (const char *c = key->user; *c; c++)
        hash = hash * 1000003 + (unsigned char)*c;
    hash *= 1000003;
    for (const char *c = key->name; *c; c++)
        if (is_number || !isdigit((unsigned char)*c))
            hash = hash * 1000003 + (unsigned char)*c;
    return hash;
}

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
    logged->program = program_of(&logged->key);
    logged->place = trace->count++;
    logged->start_s = (double)record->start_s;
    logged->job = (struct cluster_job){.nodes = record->nodes,
                                       .submit_s = (double)(ready_s ? ready_s : record->start_s),
                                       .runtime_s = (double)(record->end_s - record->start_s),
                                       .group_id = cluster_group_of(record->label),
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

    if (left->program != right->program)
        return left->program < right->program ? -1 : 1;
    return order ? order : (left->place > right->place) - (left->place < right->place);
}

/* One program's jobs and applications, which lie together once the trace is sorted. */
struct trace_program {
    size_t first_app, app_count;
    double runs, run_s, node_s;
};

static int add_jobs(struct workload *workload, const struct trace *trace, double until_s,
                    struct trace_program *programs, size_t *count)
{
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_job *logged = &trace->jobs[i];
        const struct appkey *key = &logged->key;
        struct trace_program *program;

        if (i == 0 || logged->program != logged[-1].program)
            programs[(*count)++].first_app = workload->app_count;
        if ((i == 0 || appkey_compare(key, &logged[-1].key) != 0) &&
            !workload_add_app(workload, key->user, key->name, key->nodes))
            return -1;
        program = &programs[*count - 1];
        program->app_count = workload->app_count - program->first_app;
        program->runs++;
        program->run_s += logged->job.runtime_s;
        program->node_s += logged->job.runtime_s * key->nodes;
        if (logged->job.submit_s < until_s &&
            workload_add_job(workload, logged->job, workload->app_count - 1) < 0)
            return -1;
    }
    return 0;
}

/* The drawn pattern is that of its usual size. A run on fewer nodes writes less. */
static void make_heavy(struct workload *workload, const struct trace_program *program, gsl_rng *rng)
{
    struct pattern usual = {0};

    workload_make_heavy(&usual, workload, rng);
    for (size_t i = 0; i < program->app_count; i++) {
        struct pattern *app = &workload->apps[program->first_app + i];
        double size = app->key.nodes * program->run_s / program->node_s;

        usual.key = app->key;
        *app = usual;
        app->burst_bytes *= fmin(2, size) * gsl_ran_lognormal(rng, 0, DRIFT);
    }
}

static void draw_heavy_programs(struct workload *workload, struct trace_program *programs,
                                size_t count, double share, gsl_rng *rng)
{
    double left_node_s = 0;

    for (size_t i = 0; i < count; i++)
        left_node_s += share * programs[i].node_s;
    gsl_ran_shuffle(rng, programs, count, sizeof *programs);
    for (const struct trace_program *program = programs; program < programs + count; program++) {
        /* One that overshoots by more than it fills is passed over. */
        if (program->node_s > 2 * left_node_s || program->run_s < LEAST_HEAVY_RUN_S * program->runs)
            continue;
        make_heavy(workload, program, rng);
        left_node_s -= program->node_s;
    }
}

static struct workload *build(struct trace *trace, const struct scenario *scenario, uint64_t seed,
                              bool warm_up)
{
    struct workload *workload = workload_create(scenario);
    struct trace_program *programs = calloc(trace->count, sizeof *programs);
    size_t count = 0;
    gsl_rng *rng = random_stream(seed, 1);
    double until_s = warm_up ? trace->first_submit_s + WORKLOAD_WARM_UP_DAYS * 86400 : INFINITY;

    qsort(trace->jobs, trace->count, sizeof *trace->jobs, by_application);
    if (workload && scenario->nodes == 0)
        workload->cluster.nodes = peak_nodes(trace);
    if (workload && programs && rng && workload->cluster.nodes > 0 &&
        add_jobs(workload, trace, until_s, programs, &count) == 0) {
        draw_heavy_programs(workload, programs, count, scenario->heavy_share, rng);
        workload_finish(workload);
    } else {
        workload_destroy(workload);
        workload = NULL;
    }
    free(programs);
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
