/* The stored jobs, grouped into applications (Liu 2016, 5.3.1). */
#include "miner/runs.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "common/array.h"
#include "knowledgebase/jobs.h"

struct grouping {
    struct run_log *log;
    size_t capacity;
    void *tree; /* of struct index_entry */
};

struct index_entry {
    struct appkey key;
    size_t app;
};

/* Serves every struct that starts with its key. */
static int compare_keys(const void *a, const void *b)
{
    return appkey_compare(a, b);
}

static struct app_runs *find_or_add(struct grouping *grouping, const struct appkey *key)
{
    struct run_log *log = grouping->log;
    struct index_entry **known = tfind(key, &grouping->tree, compare_keys);

    if (known)
        return &log->apps[(*known)->app];
    if (ARRAY_RESERVE(log->apps, grouping->capacity, log->count + 1) < 0)
        return NULL;

    struct index_entry *entry = malloc(sizeof(*entry));
    if (!entry)
        return NULL;
    *entry = (struct index_entry){*key, log->count};
    if (!tsearch(entry, &grouping->tree, compare_keys)) {
        free(entry);
        return NULL;
    }
    log->apps[log->count].key = *key;
    return &log->apps[log->count++];
}

static int add_job(void *arg, const struct job_record *job, struct error *err)
{
    struct grouping *grouping = arg;
    struct run_log *log = grouping->log;
    double start_s = (double)job->start_s;
    double end_s = (double)job->end_s;
    struct appkey key;

    if (end_s <= start_s)
        return 0;
    appkey_make(&key, job->user, job->name, job->nodes);
    struct app_runs *app = find_or_add(grouping, &key);
    if (!app || ARRAY_RESERVE(app->runs, app->capacity, app->count + 1) < 0)
        return error_no_memory(err);

    if (app->count == 0 || start_s >= app->runs[app->count - 1].end_s)
        app->runs[app->count++].start_s = start_s;
    struct run *run = &app->runs[app->count - 1];
    run->end_s = fmax(run->end_s, end_s);
    run->job_time_s += end_s - start_s;
    run->jobs++;

    if (log->jobs++ == 0)
        log->first_s = start_s;
    log->last_s = fmax(log->last_s, end_s);
    return 0;
}

int run_log_read(struct run_log *log, struct kb *kb, struct error *err)
{
    struct grouping grouping = {.log = log};

    *log = (struct run_log){0};
    int rc = kb_jobs_each(kb, &(struct kb_job_filter){0}, add_job, &grouping, err);
    tdestroy(grouping.tree, free);
    if (log->count > 0)
        qsort(log->apps, log->count, sizeof(*log->apps), compare_keys);
    return rc;
}

void run_log_release(struct run_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        free(log->apps[i].runs);
    free(log->apps);
    *log = (struct run_log){0};
}

double run_concurrency(const struct run *run)
{
    return run->job_time_s / (run->end_s - run->start_s);
}

static int compare_time(const void *key, const void *item)
{
    const double *time_s = key;
    const struct run *run = item;

    return (*time_s >= run->end_s) - (*time_s < run->start_s);
}

const struct run *run_at(const struct app_runs *app, double time_s)
{
    return bsearch(&time_s, app->runs, app->count, sizeof(*app->runs), compare_time);
}
