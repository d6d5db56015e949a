/* The warm-up: a simulated site's logs go through the real knowledge base and the real miner. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "knowledgebase/import/import.h"
#include "miner/miner.h"
#include "simulator/workload/workload.h"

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

static int run_and_log(const struct workload *warm_up, uint64_t seed, struct kb_import *import,
                       struct error *err)
{
    int osts = warm_up->filesystem.osts;
    struct warm_up_logs logs = {kb_import_sink(import), calloc((size_t)osts, sizeof *logs.counters),
                                osts};
    struct cluster_outcome *outcomes = calloc(warm_up->cluster.job_count + 1, sizeof *outcomes);
    /* Other random numbers than in the run that is measured. */
    struct cluster_options options = {
        .policy = CLUSTER_NONE, .seed = ~seed, .on_traffic = log_traffic, .traffic_arg = &logs};
    struct cluster_summary summary;
    int rc = logs.counters && outcomes ? 0 : error_no_memory(err);

    for (int i = 0; rc == 0 && i < osts; i++)
        target_of_ost(&logs.counters[i].target, warm_up->filesystem.name, i);
    if (rc == 0)
        rc = cluster_run(&warm_up->cluster, &options, outcomes, &summary, err);
    for (size_t i = 0; rc == 0 && i < warm_up->cluster.job_count; i++)
        rc = log_job(&logs, &warm_up->jobs[i], &warm_up->apps[warm_up->app_of[i]].key, &outcomes[i],
                     err);
    free(logs.counters);
    free(outcomes);
    return rc;
}

static int mine(const struct workload *warm_up, const struct settings *settings, uint64_t seed,
                struct miner_result *result, struct error *err)
{
    struct kb *kb = kb_open(NULL, KB_WRITE, &settings->history, err);
    struct kb_import *import = kb ? kb_import_begin(kb, err) : NULL;
    int rc = -1;

    if (import && run_and_log(warm_up, seed, import, err) == 0)
        rc = kb_import_commit(import, NULL, err);
    kb_import_destroy(import);
    if (rc == 0)
        rc = miner_mine(kb, settings, miner_method_find(NULL, err), result, err);
    kb_close(kb);
    return rc;
}

static int compare_to_app(const void *key, const void *app)
{
    return appkey_compare(key, &((const struct application *)app)->pattern.key);
}

static void use_mined(struct workload *workload, const struct miner_result *result,
                      struct workload_learning *learning)
{
    *learning = (struct workload_learning){0};
    for (size_t i = 0; i < workload->app_count; i++) {
        const struct pattern *truth = &workload->apps[i];
        const struct application *app =
            result->heavy.items ? bsearch(&truth->key, result->heavy.items, result->heavy.count,
                                          sizeof *app, compare_to_app)
                                : NULL;
        bool validated = app && app->status == APP_VALIDATED, heavy = truth->footprint > 0;

        workload->mined[i] = validated ? app->pattern : (struct pattern){0};
        if (truth->runs == 0)
            continue;
        learning->heavy_apps += heavy;
        learning->found_apps += heavy && validated;
        learning->accused_apps += !heavy && validated;
    }
    for (size_t i = 0; i < workload->cluster.job_count; i++) {
        const struct pattern *mined = &workload->mined[workload->app_of[i]];

        workload->jobs[i].known = mined->runs > 0 ? mined : NULL;
    }
}

int workload_learn(struct workload *workload, const struct workload *warm_up,
                   const struct settings *settings, uint64_t seed,
                   struct workload_learning *learning, struct error *err)
{
    struct miner_result result = {0};

    if (!workload->mined &&
        !(workload->mined = calloc(workload->app_count + 1, sizeof *workload->mined)))
        return error_no_memory(err);
    if (mine(warm_up, settings, seed, &result, err) < 0)
        return error_prefix(err, "learning from the warm-up");
    use_mined(workload, &result, learning);
    miner_result_release(&result);
    return 0;
}
