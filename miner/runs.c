/* The stored jobs, grouped into applications (Liu 2016, 5.3.1). */
#include "miner/runs.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/units.h"
#include "knowledgebase/apps.h"
#include "knowledgebase/decisions.h"
#include "knowledgebase/jobs.h"
#include "knowledgebase/summary.h"
#include "miner/publish.h"

#define FALSE_START_S 300.0
#define FALSE_START_SHARE 0.1 /* of the upper quartile of the newest runs */
#define NEWEST_RUNS 32
#define PROGRESS_JOBS 4096

struct het_component {
    uint32_t leader;
    uint32_t nodes;
    double all_nodes; /* of every component; kept by the leader */
};

struct grouping {
    struct run_log *log;
    struct kb *kb;
    const struct appkey_rules *rules;
    struct snapshot *known; /* the heavy applications so far; read at the first tag */
    size_t capacity;
    uint32_t *slots; /* a hash table of the applications' places in the log, counting from 1 */
    size_t slot_count;
    const struct progress_callback *progress;
    size_t total; /* of the jobs; 0 if nobody is told */
};

/* Serves every struct that starts with its key. */
static int compare_keys(const void *a, const void *b)
{
    return appkey_compare(a, b);
}

static uint32_t *slot_of(const struct grouping *grouping, const struct appkey *key)
{
    size_t at = appkey_hash(key) % grouping->slot_count;

    while (grouping->slots[at] &&
           appkey_compare(&grouping->log->apps[grouping->slots[at] - 1].key, key) != 0)
        at = (at + 1) % grouping->slot_count;
    return &grouping->slots[at];
}

/* The room that is added stays untouched, and so costs no memory, until it is used. */
static int grow_log(struct grouping *grouping)
{
    struct run_log *log = grouping->log;
    struct app_runs *apps = reallocarray(log->apps, 2 * log->count + 64, sizeof *apps);

    if (!apps)
        return -1;
    log->apps = apps;
    grouping->capacity = 2 * log->count + 64;
    grouping->slot_count = 2 * grouping->capacity + 1;
    free(grouping->slots);
    if (!(grouping->slots = calloc(grouping->slot_count, sizeof *grouping->slots)))
        return -1;
    for (size_t i = 0; i < log->count; i++)
        *slot_of(grouping, &apps[i].key) = (uint32_t)i + 1;
    return 0;
}

static struct app_runs *find_or_add(struct grouping *grouping, const struct appkey *key)
{
    struct run_log *log = grouping->log;

    if (log->count == grouping->capacity && grow_log(grouping) < 0)
        return NULL;

    uint32_t *slot = slot_of(grouping, key);

    if (*slot == 0) {
        log->apps[log->count++] = (struct app_runs){.key = *key};
        *slot = (uint32_t)log->count;
    }
    return &log->apps[*slot - 1];
}

/* Makes room for one more of `count` items, or returns NULL. Most applications have one job, so
 * the room doubles from 1. */
static void *with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);
}

static int add_span(struct app_runs *app, struct job_span span)
{
    struct job_span *jobs = with_room(app->jobs, app->job_count, sizeof *jobs);

    if (!jobs)
        return -1;
    app->jobs = jobs;
    jobs[app->job_count++] = span;
    if (app->count > 0 && span.start_s < app->runs[app->count - 1].end_s)
        return 0;

    struct run *runs = with_room(app->runs, app->count, sizeof *runs);

    if (!runs)
        return -1;
    app->runs = runs;
    runs[app->count++] = (struct run){.start_s = span.start_s};
    return 0;
}

/* Returns 1 if the key is usable, 0 if generic. A tag stands for the job's name, unless that name
 * is known to be heavy: its pattern would otherwise age out while each run took a new tag. */
static int key_job(struct grouping *grouping, const struct job_record *job, struct appkey *key,
                   struct error *err)
{
    char tag[TAG_APP_SIZE];
    int tagged = kb_tagged_app(grouping->kb, job, tag, err);

    if (tagged < 0 ||
        (tagged && !grouping->known && !(grouping->known = miner_snapshot(grouping->kb, err))))
        return -1;
    if (tagged && !snapshot_match(grouping->known, job->user, job->name, job->nodes) &&
        appkey_of_job(key, grouping->rules, job->user, tag, job->nodes))
        return 1;
    return appkey_of_job(key, grouping->rules, job->user, job->name, job->nodes);
}

static void join_run(struct run *run, struct job_span job, uint32_t nodes)
{
    run->end_s = fmax(run->end_s, job.end_s);
    run->job_time_s += job.end_s - job.start_s;
    run->node_s += (job.end_s - job.start_s) * nodes;
    run->jobs++;
    if (job.end_s - job.start_s > run->longest.end_s - run->longest.start_s)
        run->longest = job;
}

/* A component is labelled LEADER+OFFSET. One that was requeued comes again. */
static int add_component(struct idmap *components, const struct job_record *job, uint32_t id)
{
    uint32_t leader_id = (uint32_t)strtoul(job->label, NULL, 10);
    struct het_component *leader = idmap_obtain(components, leader_id, sizeof *leader);
    struct het_component *component = idmap_obtain(components, id, sizeof *component);

    if (!leader || !component)
        return -1;
    leader->all_nodes +=
        (double)job->nodes - (component->leader == leader_id ? component->nodes : 0);
    component->leader = leader_id;
    component->nodes = job->nodes;
    return 0;
}

uint32_t run_log_stats_id(const struct run_log *log, uint32_t id, double *share)
{
    const struct het_component *component = idmap_find(&log->components, id), *leader;

    *share = 1;
    if (!component || !component->leader)
        return id;
    leader = idmap_find(&log->components, component->leader);
    *share = component->nodes / fmax(component->nodes, leader->all_nodes);
    return component->leader;
}

static int add_job(void *arg, const struct job_record *job, struct error *err)
{
    struct grouping *grouping = arg;
    struct run_log *log = grouping->log;
    struct job_span span = {.start_s = (double)job->start_s, .end_s = (double)job->end_s};
    struct appkey key;
    uint64_t id;

    if (log->jobs % PROGRESS_JOBS == PROGRESS_JOBS - 1 && log->jobs < grouping->total)
        progress_tell(grouping->progress, "reading jobs", log->jobs, grouping->total);
    if (units_parse_count(job->id, &id) && id <= UINT32_MAX)
        span.id = (uint32_t)id;
    if (span.end_s <= span.start_s)
        return 0;
    int usable = key_job(grouping, job, &key, err);
    if (usable < 0)
        return -1;
    struct app_runs *app = find_or_add(grouping, &key);
    if (!app || add_span(app, span) < 0 ||
        (span.id && strchr(job->label, '+') && add_component(&log->components, job, span.id) < 0))
        return error_no_memory(err);

    app->generic = !usable;
    join_run(&app->runs[app->count - 1], span, job->nodes);
    log->recurring += app->job_count == 2;

    if (log->jobs++ == 0)
        log->first_s = span.start_s;
    log->last_s = fmax(log->last_s, span.end_s);
    return 0;
}

int run_log_group_telling(struct run_log *log, struct kb *kb, const struct appkey_rules *rules,
                          const struct progress_callback *progress, struct error *err)
{
    struct kb_summary summary = {0};

    *log = (struct run_log){0};
    if (progress->report && kb_summary(kb, &summary, err) < 0)
        return -1;

    struct grouping grouping = {
        .log = log, .kb = kb, .rules = rules, .progress = progress, .total = summary.jobs};
    int rc = kb_jobs_each(kb, &(struct kb_job_filter){0}, add_job, &grouping, err);
    free(grouping.slots);
    snapshot_destroy(grouping.known);
    if (log->count > 0)
        qsort(log->apps, log->count, sizeof(*log->apps), compare_keys);
    return rc;
}

int run_log_group(struct run_log *log, struct kb *kb, const struct appkey_rules *rules,
                  struct error *err)
{
    return run_log_group_telling(log, kb, rules, &(struct progress_callback){0}, err);
}

int run_log_read(struct run_log *log, struct kb *kb, struct error *err)
{
    struct mining mining;

    *log = (struct run_log){0};
    return kb_mining(kb, &mining, err) < 0 ? -1 : run_log_group(log, kb, &mining.rules, err);
}

void run_log_release(struct run_log *log)
{
    for (size_t i = 0; i < log->count + log->expired_count; i++) {
        free(log->apps[i].runs);
        free(log->apps[i].jobs);
    }
    free(log->apps);
    idmap_clear(&log->components);
    *log = (struct run_log){0};
}

/* False if none would be left. */
static bool drop_old_runs(struct run_log *log, struct app_runs *app, double from_s)
{
    size_t old = 0, old_jobs = 0;

    while (old < app->count && app->runs[old].end_s < from_s)
        old_jobs += app->runs[old++].jobs;
    log->jobs -= old_jobs;
    if (old == app->count)
        return false;
    app->job_count -= old_jobs;
    memmove(app->jobs, app->jobs + old_jobs, app->job_count * sizeof(*app->jobs));
    app->count -= old;
    memmove(app->runs, app->runs + old, app->count * sizeof(*app->runs));
    log->first_s = fmin(log->first_s, app->runs[0].start_s);
    return true;
}

void run_log_expire(struct run_log *log, double from_s)
{
    size_t kept = 0;

    log->first_s = log->last_s;
    log->recurring = 0;
    for (size_t i = 0; i < log->count; i++) {
        if (!drop_old_runs(log, &log->apps[i], from_s))
            continue;

        struct app_runs app = log->apps[i];
        log->recurring += app.job_count > 1;
        log->apps[i] = log->apps[kept];
        log->apps[kept++] = app;
    }
    log->expired_count += log->count - kept;
    log->count = kept;
}

const struct app_runs *run_log_find(const struct run_log *log, const struct appkey *key)
{
    return log->count ? bsearch(key, log->apps, log->count, sizeof(*log->apps), compare_keys)
                      : NULL;
}

double run_node_s(const struct app_runs *app)
{
    double node_s = 0;

    for (size_t i = 0; i < app->count; i++)
        node_s += app->runs[i].node_s;
    return node_s;
}

struct key_usage run_log_usage(const struct run_log *log, int min_runs)
{
    struct key_usage usage = {0};

    for (size_t i = 0; i < log->count; i++) {
        double node_s = run_node_s(&log->apps[i]);

        usage.node_s += node_s;
        if (log->apps[i].generic)
            usage.generic_node_s += node_s;
        else if (log->apps[i].count < (size_t)min_runs)
            usage.rare_node_s += node_s;
    }
    return usage;
}

double run_false_start_s(const struct app_runs *app)
{
    double lengths_s[NEWEST_RUNS];
    size_t count = 0;

    for (size_t i = app->count; i-- > 0 && count < NEWEST_RUNS;)
        lengths_s[count++] = app->runs[i].end_s - app->runs[i].start_s;
    if (count == 0)
        return 0;
    return fmin(FALSE_START_S,
                FALSE_START_SHARE * gsl_stats_select(lengths_s, 1, count, 3 * count / 4));
}

double run_concurrency(const struct run *run)
{
    return run->job_time_s / (run->end_s - run->start_s);
}

double run_mean_job_s(const struct app_runs *app)
{
    double job_time_s = 0;

    for (size_t i = 0; i < app->count; i++)
        job_time_s += app->runs[i].job_time_s;
    return job_time_s / (double)app->job_count;
}

double run_mean_jobs(const struct app_runs *app)
{
    double time_s = 0;

    for (size_t i = 0; i < app->count; i++)
        time_s += app->runs[i].end_s - app->runs[i].start_s;
    return run_mean_job_s(app) * (double)app->job_count / time_s;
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
