/* From detections to statuses. */
#include "miner/status.h"

#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/darshan.h"
#include "miner/darshan.h"
#include "miner/math/median.h"
#include "miner/pruned_apps.h"

static int describe_runs(const struct app_runs *runs, struct application *app, struct error *err)
{
    double *times_s = calloc(runs->count, sizeof(*times_s));

    if (!times_s)
        return error_no_memory(err);
    for (size_t i = 0; i < runs->count; i++)
        times_s[i] = runs->runs[i].job_time_s / (double)runs->runs[i].jobs;
    app->pattern.runtime_s = median_of(times_s, runs->count);
    free(times_s);
    app->pattern.key = runs->key;
    app->pattern.runs = (int)runs->count;
    app->generic = runs->generic;
    app->first_run_s = runs->runs[0].start_s;
    app->last_run_s = runs->runs[runs->count - 1].end_s;
    return 0;
}

/* A pattern stays on probation until enough runs have been seen (Liu 2016, 5.3.2). */
static void assign(const struct miner_settings *settings, bool generic,
                   const struct detection *detection, struct application *app)
{
    app->source = detection->from_jobstats ? APP_MEASURED : APP_INFERRED;
    app->examined_runs = detection->examined_runs;
    app->supporting_runs = detection->supporting_runs;
    TEXT_COPY(app->evidence, detection->examined_runs ? detection->evidence
                                                      : "the traffic covers none of its runs");
    if (!detection->has_pattern)
        return;
    app->pattern = detection->pattern;
    app->status = APP_PROBATION;
    if (generic)
        application_conclude(
            app, "it has a pattern, but its name is generic and so never grounds for a delay");
    else if (detection->examined_runs < settings->min_runs)
        application_conclude(
            app, "it has a pattern, but in %d examined run%s; validation needs %d runs",
            detection->examined_runs, text_plural(detection->examined_runs), settings->min_runs);
    else
        app->status = APP_VALIDATED;
}

static int make_app(const struct miner_input *input, const struct detections *detections,
                    size_t index, struct application *app, struct error *err)
{
    const struct miner_settings *settings = &input->settings->miner;
    const struct app_runs *runs = &input->log->apps[index];
    struct detection detection;

    if (index < input->log->count) {
        detections_get(detections, index, &detection);
        assign(settings, runs->generic, &detection, app);
    } else {
        application_conclude(app, "aged out: it has not run in the last %s of the history",
                             units_duration(settings->max_age_s).text);
    }
    return describe_runs(runs, app, err);
}

static int add_apps(const struct miner_input *input, const struct detections *detections,
                    bool has_darshan, struct app_list *olds, struct miner_result *result,
                    struct error *err)
{
    const struct run_log *log = input->log;

    for (size_t i = 0; i < log->count + log->expired_count; i++) {
        struct application app = {0};

        if (make_app(input, detections, i, &app, err) < 0 ||
            (has_darshan && i < log->count && darshan_revise(input, &log->apps[i], &app, err) < 0))
            return -1;
        result->uncovered_apps += i < log->count && app.examined_runs == 0;
        pruned_apps_restore(olds, input, &app);
        if (miner_result_add(result, &app, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < olds->count; i++) {
        struct application app = {.pattern.key = olds->items[i].pattern.key};

        if (pruned_app_was_seen(&olds->items[i]))
            continue;
        pruned_apps_restore(olds, input, &app);
        if (miner_result_add(result, &app, err) < 0)
            return -1;
    }
    return 0;
}

int status_assign(const struct miner_input *input, const struct detections *detections,
                  bool use_darshan, struct miner_result *result, struct error *err)
{
    struct app_list olds;
    double darshan_s = 0;
    int status = pruned_apps_read(&olds, input, result->expired_before_s, err);

    result->expired_apps = input->log->expired_count;
    result->jobs = input->log->jobs;
    result->usage = run_log_usage(input->log, input->settings->miner.min_runs);
    if (status == 0 && use_darshan)
        status = kb_darshan_last_s(input->kb, &darshan_s, err);
    if (status == 0)
        status = add_apps(input, detections, darshan_s > 0, &olds, result, err);
    applications_sort(result->heavy.items, result->heavy.count);
    free(olds.items);
    return status;
}
