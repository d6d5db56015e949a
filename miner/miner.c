/* The table of methods, and the rules of status that all of them share. */
#include "miner/miner.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"
#include "exchange/snapshot.h"
#include "miner/math/median.h"
#include "miner/method.h"

/* The first is the default. */
static const struct miner_method *const methods[] = {&miner_method_aid};

const struct miner_method *miner_method_find(const char *name, struct error *err)
{
    char known[128] = "";

    for (size_t i = 0; i < ARRAY_LENGTH(methods); i++) {
        if (!name || strcmp(name, methods[i]->name) == 0)
            return methods[i];
        text_append(known, sizeof(known), "%s%s", i ? ", " : "", methods[i]->name);
    }
    error_format(err, "unknown method '%s'; choose from: %s", name, known);
    return NULL;
}

const char *miner_method_name(const struct miner_method *method)
{
    return method->name;
}

static int fail_uncovered(const struct run_log *log, const struct kb_filesystem *filesystem,
                          struct error *err)
{
    return error_set(err,
                     "the traffic covers none of the runs: jobs ran from %s to %s, and %s was "
                     "sampled from %s to %s. The usual cause is a log read in the wrong time zone "
                     "(see `iogate import --timezone`); otherwise import logs of the same days",
                     units_time(log->first_s).text, units_time(log->last_s).text, filesystem->name,
                     units_time((double)filesystem->first_ms / 1000).text,
                     units_time((double)filesystem->last_ms / 1000).text);
}

/* Moves the file systems that are worth examining to the front, and counts them. */
static int select_filesystems(const struct run_log *log, struct kb_filesystem *filesystems,
                              size_t *count, struct error *err)
{
    const struct kb_filesystem *sampled = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < *count; i++) {
        if (filesystems[i].step_ms <= 0)
            continue;
        sampled = &filesystems[i];
        if ((double)sampled->first_ms / 1000 < log->last_s &&
            (double)sampled->last_ms / 1000 > log->first_s)
            filesystems[kept++] = *sampled;
    }
    *count = kept;
    if (log->jobs == 0)
        return error_set(err,
                         "there are no finished jobs%s; give the output of `sacct -P` to "
                         "`iogate import`%s",
                         sampled ? "" : " and no traffic",
                         sampled ? "" : ", and the OSTs' counters too");
    if (!sampled)
        return error_set(err, "there is no traffic; give the OSTs' counters to `iogate import`, "
                              "or let iogated record them");
    return kept ? 0 : fail_uncovered(log, sampled, err);
}

static int find_runtime(const struct app_runs *app, double *runtime_s, struct error *err)
{
    double *times_s = calloc(app->count, sizeof(*times_s));

    if (!times_s)
        return error_no_memory(err);
    for (size_t i = 0; i < app->count; i++)
        times_s[i] = app->runs[i].job_time_s / (double)app->runs[i].jobs;
    *runtime_s = median_of(times_s, app->count);
    free(times_s);
    return 0;
}

/* A pattern stays on probation until enough runs have been seen (Liu 2016, 5.3.2). */
static void judge(const struct miner_settings *settings, const struct app_runs *runs,
                  const struct finding *finding, struct application *app)
{
    app->status = APP_LIGHT;
    TEXT_COPY(app->evidence,
              finding->examined_runs ? finding->evidence : "the traffic covers none of its runs");
    if (finding->has_pattern) {
        app->pattern = finding->pattern;
        app->supporting_runs = finding->supporting_runs;
        app->status = finding->examined_runs >= settings->min_runs ? APP_VALIDATED : APP_PROBATION;
    }
    if (app->status == APP_PROBATION)
        text_append(app->evidence, sizeof(app->evidence), "; validation needs %d runs",
                    settings->min_runs);
    app->pattern.key = runs->key;
    app->pattern.runs = (int)runs->count;
}

static int judge_all(const struct miner_input *input, const struct finding *findings,
                     struct miner_result *result, struct error *err)
{
    const struct run_log *log = input->log;

    result->apps = calloc(log->count, sizeof(*result->apps));
    if (!result->apps)
        return error_no_memory(err);
    result->count = log->count;
    result->jobs = log->jobs;
    for (size_t i = 0; i < log->count; i++) {
        judge(&input->settings->miner, &log->apps[i], &findings[i], &result->apps[i]);
        if (find_runtime(&log->apps[i], &result->apps[i].pattern.runtime_s, err) < 0)
            return -1;
        result->uncovered_apps += findings[i].examined_runs == 0;
    }
    if (result->uncovered_apps == result->count)
        return fail_uncovered(log, input->filesystems, err);
    return 0;
}

int miner_mine(struct kb *kb, const struct settings *settings, const struct miner_method *method,
               struct miner_result *result, struct error *err)
{
    struct run_log log;
    struct miner_input input = {.kb = kb, .settings = settings, .log = &log};
    struct kb_filesystem *filesystems = NULL;
    struct finding *findings = NULL;
    int rc = -1;

    *result = (struct miner_result){0};
    /* iogated goes on recording, and a new OST would shift the rows of later grids. */
    if (kb_view_begin(kb, err) < 0)
        return -1;
    if (run_log_read(&log, kb, err) < 0 ||
        kb_filesystems(kb, &filesystems, &input.filesystem_count, err) < 0 ||
        select_filesystems(&log, filesystems, &input.filesystem_count, err) < 0)
        goto done;
    input.filesystems = filesystems;
    findings = calloc(log.count, sizeof(*findings));
    if (!findings)
        rc = error_no_memory(err);
    else if (method->examine(&input, findings, err) == 0)
        rc = judge_all(&input, findings, result, err);
done:
    kb_view_end(kb);
    if (rc < 0) {
        free(result->apps);
        *result = (struct miner_result){0};
    }
    free(findings);
    free(filesystems);
    run_log_release(&log);
    return rc;
}

int miner_publish(const struct miner_result *result, const char *state_dir, double mined_s,
                  struct error *err)
{
    struct pattern *patterns = calloc(result->count + 1, sizeof(*patterns));
    size_t count = 0;

    if (!patterns)
        return error_no_memory(err);
    for (size_t i = 0; i < result->count; i++)
        if (result->apps[i].status == APP_VALIDATED)
            patterns[count++] = result->apps[i].pattern;

    struct snapshot *snapshot = snapshot_create(patterns, count, mined_s);
    free(patterns);
    if (!snapshot)
        return error_no_memory(err);
    int rc = snapshot_write(state_dir, snapshot, err);
    snapshot_destroy(snapshot);
    return rc;
}
