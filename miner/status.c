/* From detections to statuses. */
#include "miner/status.h"

#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"
#include "miner/math/median.h"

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

int status_assign(const struct miner_input *input, const struct detection *detections,
                  const bool *from_jobstats, struct miner_result *result, struct error *err)
{
    const struct miner_settings *settings = &input->settings->miner;
    const struct run_log *log = input->log;

    result->apps = calloc(log->count + log->expired_count, sizeof(*result->apps));
    if (!result->apps)
        return error_no_memory(err);
    result->count = log->count + log->expired_count;
    result->expired_apps = log->expired_count;
    result->jobs = log->jobs;
    result->usage = run_log_usage(log, settings->min_runs);
    for (size_t i = 0; i < result->count; i++) {
        struct application *app = &result->apps[i];

        if (i < log->count) {
            assign(settings, log->apps[i].generic, &detections[i], app);
            app->source = from_jobstats[i] ? APP_MEASURED : APP_INFERRED;
            result->uncovered_apps += detections[i].examined_runs == 0;
        } else {
            application_conclude(app, "aged out: it has not run in the last %s of the history",
                                 units_duration(settings->max_age_s).text);
        }
        if (describe_runs(&log->apps[i], app, err) < 0)
            return -1;
    }
    if (log->expired_count > 0)
        applications_sort(result->apps, result->count);
    return 0;
}
