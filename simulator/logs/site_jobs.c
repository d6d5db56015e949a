/* When a generated site's applications run, and the job log that results. */
#include "simulator/logs/site_jobs.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_JOB_ID 1000
#define QUEUE_WAIT_S 60
#define STREAM_PAUSE_S 10.0
#define RUN_DRIFT 0.015

/* Users ask for twice what they need, in whole minutes. */
static int64_t time_limit_s(double run_s)
{
    return 60 * (int64_t)ceil(2 * run_s / 60);
}

static void draw_length(const struct site *site, struct site_run *run, gsl_rng *rng)
{
    const struct site_app *app = run->app;

    if (app->kind == SITE_BENCHMARK) {
        run->bursts = app->volume_count;
        run->compute_s = app->compute_s;
        run->tail_s = SITE_BENCHMARK_TAIL_S * site->time_scale;
        return;
    }
    if (app->kind == SITE_STREAMER) {
        run->bursts = 1;
        run->compute_s = run->tail_s = STREAM_PAUSE_S * site->time_scale;
        run->stream_s = app->run_s * gsl_ran_flat(rng, 0.75, 1.35);
        return;
    }
    run->bursts = (int)lround(app->run_s * gsl_ran_flat(rng, 0.75, 1.35) / app->period_s);
    run->compute_s = app->compute_s * (1 + gsl_ran_flat(rng, -RUN_DRIFT, RUN_DRIFT));
    run->tail_s = app->compute_s * gsl_ran_flat(rng, 0.02, 0.3);
}

static void plan_app(const struct site *site, const struct site_app *app, struct site_run *runs,
                     gsl_rng *rng)
{
    int quiet = app->quiet_runs ? random_int(rng, 0, app->runs - 1) : -1;

    for (int i = 0; i < app->runs; i++) {
        struct site_run *run = &runs[i];
        double latest_s;

        *run = (struct site_run){.app = app, .quiet = i == quiet};
        draw_length(site, run, rng);
        run->limit_s = time_limit_s(run->bursts * app->period_s + run->stream_s + run->tail_s);
        latest_s = site->options.duration_s - run->limit_s;
        /* One run in each equal part of the history, as in a steady campaign. */
        run->start_s = (int64_t)(latest_s * (i + gsl_rng_uniform(rng)) / app->runs);
    }
}

/* A total order, so that the site does not depend on the C library's qsort. */
static int compare_runs(const void *left, const void *right)
{
    const struct site_run *a = left, *b = right;

    if (a->start_s != b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    if (a->app != b->app)
        return a->app < b->app ? -1 : 1;
    return (a->tail_s > b->tail_s) - (a->tail_s < b->tail_s);
}

struct site_run *site_plan_runs(const struct site *site, size_t *count)
{
    gsl_rng *rng = random_stream(site->options.seed, SITE_DRAW_RUNS);
    struct site_run *runs;
    size_t room = 1;

    for (size_t i = 0; i < site->app_count; i++)
        room += site->apps[i].runs;
    runs = rng ? calloc(room, sizeof *runs) : NULL;
    *count = 0;
    for (size_t i = 0; runs && i < site->app_count; i++) {
        if (site->apps[i].footprint == 0)
            continue;
        plan_app(site, &site->apps[i], runs + *count, rng);
        *count += site->apps[i].runs;
    }
    if (runs)
        qsort(runs, *count, sizeof *runs, compare_runs);
    gsl_rng_free(rng);
    return runs;
}

static int log_job(struct site_log *log, const struct site_app *app, int64_t start_s,
                   int64_t length_s, int64_t limit_s, struct error *err)
{
    int64_t epoch_s = log->site->options.start_s + start_s;
    char id[24];
    struct job_record job = {
        .cluster = "",
        .id = id,
        .label = id,
        .user = app->key.user,
        .name = app->key.name,
        .account = "",
        .partition = "batch",
        .qos = "",
        .reservation = "",
        .state = length_s < limit_s ? "COMPLETED" : "TIMEOUT",
        .nodes = app->key.nodes,
        .submit_s = epoch_s - QUEUE_WAIT_S,
        .start_s = epoch_s,
        .end_s = epoch_s + length_s,
        .limit_s = limit_s,
    };

    snprintf(id, sizeof id, "%" PRIu64, FIRST_JOB_ID + log->jobs++);
    return log->sink->job ? log->sink->job(log->sink->arg, &job, err) : 0;
}

int site_log_run(struct site_log *log, const struct site_run *run, double end_s, struct error *err)
{
    int64_t length_s = (int64_t)fmin(ceil(end_s) - run->start_s, run->limit_s);
    int64_t margin_s = length_s / 20, inner_s = length_s - 2 * margin_s;

    if (log_job(log, run->app, run->start_s, length_s, run->limit_s, err) < 0)
        return -1;
    if (!run->app->shadow)
        return 0;
    return log_job(log, run->app->shadow, run->start_s + margin_s, inner_s, run->limit_s, err);
}

int site_log_light(struct site_log *log, struct error *err)
{
    const struct site *site = log->site;
    int count = site->options.apps[SITE_LIGHT], status = 0;
    const struct site_app *light = site->apps + site->app_count - count;
    double now_s = 0;
    gsl_rng *rng;

    if (count == 0)
        return 0;
    if (!(rng = random_stream(site->options.seed, SITE_DRAW_LIGHT)))
        return error_no_memory(err);
    while (status == 0 && now_s < site->options.duration_s) {
        const struct site_app *app = &light[gsl_rng_uniform_int(rng, count)];
        int64_t length_s = (int64_t)ceil(app->run_s * gsl_ran_flat(rng, 0.6, 1.4));

        now_s += gsl_ran_exponential(rng, site->time_scale /
                                              (site->options.light_runs_per_day / 86400 * count));
        if (now_s + length_s <= site->options.duration_s)
            status = log_job(log, app, (int64_t)now_s, length_s, time_limit_s(app->run_s), err);
    }
    gsl_rng_free(rng);
    return status;
}
