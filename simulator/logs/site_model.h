/* What the parts of the site generator share. */
#pragma once

#include <gsl/gsl_rng.h>

#include "common/target.h"
#include "simulator/logs/site.h"

/* A benchmark ends with this much silence. */
#define SITE_BENCHMARK_TAIL_S 20.0

struct site {
    struct site_options options; /* with every count resolved, and no keys */
    char filesystem[FILESYSTEM_NAME_SIZE];
    double time_scale;     /* below 1 in a site too short for runs of the usual length */
    struct site_app *apps; /* ordered by kind */
    size_t app_count;
};

/* Each part draws from a stream of its own, so that changing the number of light applications,
 * say, leaves the traffic as it was. */
enum site_stream {
    SITE_DRAW_APPS,
    SITE_DRAW_RUNS,
    SITE_DRAW_LIGHT,
    SITE_DRAW_TRAFFIC,
    SITE_DRAW_NOISE
};

gsl_rng *site_rng_create(const struct site *site, enum site_stream stream);
double site_log_uniform(gsl_rng *rng, double least, double most);
/* Both ends included. */
int site_uniform_int(gsl_rng *rng, int least, int most);

/* Fills site->apps. */
int site_draw_apps(struct site *site, const struct appkey *keys, size_t key_count,
                   struct error *err);

/* A run of an application that has I/O. Times count from the site's start. */
struct site_run {
    const struct site_app *app;
    int64_t start_s;
    int64_t limit_s; /* ends within the site */
    int bursts;
    double compute_s; /* the application's, drifted */
    double tail_s;    /* from the last burst to the end */
    double stream_s;  /* a streamer's one burst */
    bool quiet;       /* takes its usual time, but writes nothing */
};

/* All such runs, by start. Release with free(). NULL if memory runs out. */
struct site_run *site_plan_runs(const struct site *site, size_t *count);

/* Hands jobs to a sink, numbering them. */
struct site_log {
    const struct site *site;
    const struct record_sink *sink;
    uint64_t jobs;
};

/* Logs a run that ended at `end_s`, and its shadow's. */
int site_log_run(struct site_log *log, const struct site_run *run, double end_s, struct error *err);

/* Logs every run of the light applications. */
int site_log_light(struct site_log *log, struct error *err);
