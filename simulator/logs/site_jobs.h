/* When a generated site's applications run, and the job log that results. */
#pragma once

#include "simulator/logs/site_types.h"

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
