/* The warm-up: a simulated site's logs go through the real knowledge base and the real miner. */
#include "simulator/workload/warm_up.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "knowledgebase/import/import.h"
#include "miner/miner.h"

struct ost_counter {
    struct target_name target;
    double bytes;
};

struct warm_up_logs {
    struct record_sink sink;
    struct ost_counter *counters;
    int osts;
};

static int log_traffic(void *arg, double start_s, double end_s, const double *bytes,
                       struct error *err)
{
    struct warm_up_logs *logs = arg;

    (void)start_s;
    for (int i = 0; i < logs->osts; i++) {
        struct ost_counter *counter = &logs->counters[i];
        struct counter_sample sample = {.target = counter->target.name,
                                        .time_ms = llround(end_s * 1000),
                                        .write_bytes = (uint64_t)(counter->bytes += bytes[i])};

        if (logs->sink.counters(logs->sink.arg, &sample, err) < 0)
            return -1;
    }
    return 0;
}

static int log_job(const struct warm_up_logs *logs, const struct cluster_job *job,
                   const struct appkey *key, const struct cluster_outcome *outcome,
                   struct error *err)
{
    char id[16];
    struct job_record record = {.cluster = "",
                                .id = id,
                                .label = id,
                                .user = key->user,
                                .name = key->name,
                                .account = "",
                                .partition = "",
                                .qos = "",
                                .reservation = "",
                                .state = "COMPLETED",
                                .nodes = key->nodes,
                                .submit_s = (int64_t)job->submit_s,
                                .start_s = (int64_t)outcome->start_s,
                                .end_s = (int64_t)ceil(outcome->end_s),
                                .limit_s = (int64_t)job->limit_s};

    snprintf(id, sizeof id, "%" PRIu32, job->id);
    return logs->sink.job(logs->sink.arg, &record, err);
}

/* Without `import` no logs are written. */
static int run_and_log(const struct workload *warm_up, uint64_t seed, struct kb_import *import,
                       struct cluster_outcome *outcomes, struct error *err)
{
    int osts = warm_up->filesystem.osts;
    struct warm_up_logs logs = {.counters = calloc((size_t)osts, sizeof *logs.counters), osts};
    /* Other random numbers than in the run that is measured. */
    struct cluster_options options = {.policy = CLUSTER_NONE, .seed = ~seed, .traffic_arg = &logs};
    struct cluster_summary summary;
    int rc = logs.counters ? 0 : error_no_memory(err);

    if (import) {
        logs.sink = kb_import_sink(import);
        options.on_traffic = log_traffic;
    }
    for (int i = 0; rc == 0 && i < osts; i++)
        target_of_ost(&logs.counters[i].target, warm_up->filesystem.name, i);
    if (rc == 0)
        rc = cluster_run(&warm_up->cluster, &options, outcomes, &summary, err);
    for (size_t i = 0; import && rc == 0 && i < warm_up->cluster.job_count; i++)
        rc = log_job(&logs, &warm_up->jobs[i], &warm_up->apps[warm_up->app_of[i]].key, &outcomes[i],
                     err);
    free(logs.counters);
    return rc;
}

static int use_mined(struct workload *workload, const struct miner_result *result,
                     const struct settings *settings, struct error *err)
{
    struct pattern *patterns = calloc(result->heavy.count + 1, sizeof *patterns);
    size_t count = 0;

    for (size_t i = 0; patterns && i < result->heavy.count; i++)
        if (result->heavy.items[i].status == APP_VALIDATED)
            patterns[count++] = result->heavy.items[i].pattern;
    workload->snapshot = patterns ? snapshot_create(patterns, count, 0) : NULL;
    free(patterns);
    if (!(workload->cluster.snapshot = workload->snapshot))
        return error_no_memory(err);
    snapshot_set_rules(workload->snapshot, &settings->names);
    return 0;
}

static int run_and_mine(struct workload *workload, const struct settings *settings, uint64_t seed,
                        struct cluster_outcome *outcomes, struct error *err)
{
    struct kb *kb = kb_open(NULL, KB_WRITE, &settings->history, err);
    struct kb_import *import = kb ? kb_import_begin(kb, err) : NULL;
    struct miner_result result = {0};
    int rc = -1;

    if (import && run_and_log(workload->warm_up, seed, import, outcomes, err) == 0)
        rc = kb_import_commit(import, NULL, err);
    kb_import_destroy(import);
    if (rc == 0)
        rc = miner_mine(kb, settings, miner_method_find(NULL, err), &result, err);
    kb_close(kb);
    if (rc == 0)
        rc = use_mined(workload, &result, settings, err);
    miner_result_release(&result);
    return rc;
}

static struct workload_learning count_found(const struct workload *workload)
{
    struct workload_learning learning = {0};

    for (size_t i = 0; i < workload->app_count; i++) {
        const struct pattern *app = &workload->apps[i];
        bool found = workload->snapshot && snapshot_match(workload->snapshot, app->key.user,
                                                          app->key.name, app->key.nodes);

        if (app->runs == 0)
            continue;
        learning.heavy_apps += workload_is_heavy(app);
        learning.found_apps += workload_is_heavy(app) && found;
        learning.accused_apps += !workload_is_heavy(app) && found;
    }
    return learning;
}

static int by_end(const void *a, const void *b)
{
    const struct cluster_past_job *left = a, *right = b;

    if (left->outcome.end_s != right->outcome.end_s)
        return left->outcome.end_s < right->outcome.end_s ? -1 : 1;
    return left->job < right->job ? -1 : 1;
}

/* The warm-up is moved in time, so that it ends as the first measured job is submitted. */
static void keep_past(struct workload *workload, const struct cluster_outcome *outcomes)
{
    size_t count = workload->warm_up->cluster.job_count;
    double first_s = INFINITY, shift_s;

    for (size_t i = 0; i < workload->cluster.job_count; i++)
        first_s = fmin(first_s, workload->jobs[i].submit_s);
    for (size_t i = 0; i < count; i++)
        workload->past[i] = (struct cluster_past_job){&workload->warm_up->jobs[i], outcomes[i]};
    qsort(workload->past, count, sizeof *workload->past, by_end);
    shift_s = count > 0 ? first_s - workload->past[count - 1].outcome.end_s : 0;
    for (size_t i = 0; i < count; i++) {
        workload->past[i].outcome.start_s += shift_s;
        workload->past[i].outcome.end_s += shift_s;
    }
    workload->cluster.past = workload->past;
    workload->cluster.past_count = count;
}

int workload_learn(struct workload *workload, struct workload *warm_up, bool mine,
                   const struct settings *settings, uint64_t seed,
                   struct workload_learning *learning, struct error *err)
{
    struct cluster_outcome *outcomes = calloc(warm_up->cluster.job_count + 1, sizeof *outcomes);
    int rc;

    workload->warm_up = warm_up;
    workload->past = calloc(warm_up->cluster.job_count + 1, sizeof *workload->past);
    if (!outcomes || !workload->past)
        rc = error_no_memory(err);
    else if (mine)
        rc = run_and_mine(workload, settings, seed, outcomes, err);
    else
        rc = run_and_log(warm_up, seed, NULL, outcomes, err);
    if (rc == 0) {
        keep_past(workload, outcomes);
        *learning = count_found(workload);
    }
    free(outcomes);
    return rc < 0 ? error_prefix(err, "learning from the warm-up") : 0;
}
