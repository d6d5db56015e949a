/* The stored jobs, grouped into applications (Liu 2016, 5.3.1). */
#pragma once

#include <stddef.h>

#include "common/appkey.h"
#include "knowledgebase/kb.h"

/* One observation of an application. Its jobs that overlap, such as the tasks of an array, see
 * the same traffic and so make one run. */
struct run {
    double start_s;
    double end_s;
    double job_time_s; /* summed over its jobs */
    size_t jobs;
};

struct app_runs {
    struct appkey key;
    struct run *runs; /* oldest first; none overlap */
    size_t count;
    size_t capacity;
};

struct run_log {
    struct app_runs *apps; /* sorted by key */
    size_t count;
    size_t jobs;
    double first_s; /* the first start and the last end */
    double last_s;
};

/* Reads the finished jobs. Release `log` after a failure too. */
int run_log_read(struct run_log *log, struct kb *kb, struct error *err);
void run_log_release(struct run_log *log);

/* The mean number of jobs that ran at once. */
double run_concurrency(const struct run *run);

/* The run that was under way at `time_s`, or NULL. */
const struct run *run_at(const struct app_runs *app, double time_s);
