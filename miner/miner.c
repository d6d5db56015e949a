/* The table of methods, and the steps of one mining. */
#include "miner/miner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/darshan.h"
#include "miner/jobstats/jobstats.h"
#include "miner/metadata/metadata.h"
#include "miner/metadata/rates.h"
#include "miner/status.h"

/* The first is the default. */
static const struct miner_method *const methods[] = {&miner_method_attribution, &miner_method_aid};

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

static int check_history(const struct run_log *log, bool sampled, struct error *err)
{
    if (log->jobs == 0)
        return error_set(err,
                         "there are no finished jobs%s; give the output of `sacct -P` to "
                         "`iogate import`%s",
                         sampled ? "" : " and no traffic",
                         sampled ? "" : ", and the OSTs' counters too");
    if (!sampled)
        return error_set(err, "there is no traffic; give the OSTs' counters to `iogate import`, "
                              "or let iogated record them");
    return 0;
}

/* Leaves the file systems that had traffic while jobs ran. If none had, the first stays in place
 * for fail_uncovered. */
static void select_filesystems(struct miner_input *input)
{
    struct kb_filesystem *filesystems = (struct kb_filesystem *)input->filesystems;
    size_t kept = 0;

    for (size_t i = 0; i < input->filesystem_count; i++)
        if ((double)filesystems[i].first_ms / 1000 < input->log->last_s &&
            (double)filesystems[i].last_ms / 1000 > input->log->first_s)
            filesystems[kept++] = filesystems[i];
    input->filesystem_count = kept;
}

static int list_filesystems(struct kb *kb, struct kb_filesystem **filesystems, size_t *count,
                            struct error *err)
{
    size_t kept = 0;

    if (kb_filesystems(kb, filesystems, count, err) < 0)
        return -1;
    for (size_t i = 0; i < *count; i++)
        if ((*filesystems)[i].step_ms > 0)
            (*filesystems)[kept++] = (*filesystems)[i];
    *count = kept;
    return 0;
}

int miner_input_open(struct miner_input *input, const struct miner *miner, struct error *err)
{
    struct kb_filesystem *filesystems = NULL;

    *input = (struct miner_input){.kb = miner->kb,
                                  .settings = miner->settings,
                                  .threads = miner->threads,
                                  .progress = miner->progress};
    if (list_filesystems(miner->kb, &filesystems, &input->filesystem_count, err) < 0)
        return -1;
    input->filesystems = filesystems;
    return 0;
}

void miner_input_close(struct miner_input *input)
{
    free((void *)input->filesystems);
    input->filesystems = NULL;
}

/* 0 if there is neither a counter nor job_stats. */
static int find_traffic_end(const struct miner *miner, const struct miner_input *input,
                            double *end_s, struct error *err)
{
    double darshan_s = 0;

    *end_s = 0;
    if (!miner->infer_only && (jobstats_last_s(miner->kb, end_s, err) < 0 ||
                               kb_darshan_last_s(miner->kb, &darshan_s, err) < 0))
        return -1;
    *end_s = fmax(*end_s, darshan_s);
    for (size_t i = 0; i < input->filesystem_count; i++)
        *end_s = fmax(*end_s, (double)input->filesystems[i].last_ms / 1000);
    return *end_s == 0 && miner->method->with_metadata ? md_stats_last_s(miner->kb, end_s, err) : 0;
}

static int examine(const struct miner *miner, const struct miner_input *input,
                   struct miner_result *result, struct error *err)
{
    struct detections *detections = detections_create(input->log->count);
    int rc = detections ? 0 : error_no_memory(err);

    if (rc == 0 && input->filesystem_count > 0)
        rc = miner->method->examine(input, detections, err);
    if (rc == 0 && !miner->infer_only)
        rc = jobstats_revise(input, detections, &result->measured, err);
    if (rc == 0 && miner->method->with_metadata)
        rc = metadata_revise(input, !miner->infer_only, detections, err);
    if (rc == 0)
        rc = status_assign(input, detections, !miner->infer_only, result, err);
    detections_destroy(detections);
    return rc;
}

/* The part of the history that counts. */
struct mined_history {
    struct miner_input input;
    struct run_log log;
    bool has_counters;
    double expired_before_s;
};

/* Close it after a failure too. It ends with the last time that has both jobs and traffic, so
 * nothing ages while either is not collected, and one wrong date cannot expire everything. */
static int history_open(struct mined_history *history, const struct miner *miner, struct error *err)
{
    double traffic_end_s;

    *history = (struct mined_history){0};
    if (miner_input_open(&history->input, miner, err) < 0 ||
        run_log_group_telling(&history->log, miner->kb, &miner->settings->names, &miner->progress,
                              err) < 0 ||
        find_traffic_end(miner, &history->input, &traffic_end_s, err) < 0 ||
        check_history(&history->log, traffic_end_s > 0, err) < 0)
        return -1;
    history->has_counters = history->input.filesystem_count > 0;
    history->expired_before_s =
        fmin(history->log.last_s, traffic_end_s) - miner->settings->miner.max_age_s;
    run_log_expire(&history->log, history->expired_before_s);
    history->input.log = &history->log;
    select_filesystems(&history->input);
    return 0;
}

static void history_close(struct mined_history *history)
{
    miner_input_close(&history->input);
    run_log_release(&history->log);
}

static int prepare_method(const struct miner *miner, struct error *err)
{
    struct miner_input input;
    int rc = miner_input_open(&input, miner, err);

    if (rc == 0 && input.filesystem_count > 0)
        rc = miner->method->prepare(&input, err);
    miner_input_close(&input);
    return rc;
}

int miner_prepare(const struct miner *miner, struct error *err)
{
    struct mined_history history;
    double last_s = 0;

    if ((miner->method->prepare && prepare_method(miner, err) < 0) ||
        (!miner->infer_only && jobstats_last_s(miner->kb, &last_s, err) < 0))
        return -1;
    if (last_s == 0)
        return 0;

    int rc = history_open(&history, miner, err) < 0 ? -1 : jobstats_prepare(&history.input, err);
    history_close(&history);
    return rc;
}

static int mine_history(const struct miner *miner, const struct mined_history *history,
                        struct miner_result *result, struct error *err)
{
    result->expired_before_s = history->expired_before_s;
    if (examine(miner, &history->input, result, err) < 0)
        return -1;
    if (result->uncovered_apps < history->log.count)
        return 0;
    if (history->has_counters)
        return fail_uncovered(&history->log, history->input.filesystems, err);
    return error_set(err,
                     "the job_stats, md_stats and Darshan logs cover none of the runs: check the "
                     "job log's time zone, and that it has JobIDRaw");
}

int miner_run(const struct miner *miner, struct miner_result *result, struct error *err)
{
    *result = (struct miner_result){0};
    /* iogated goes on recording, and a new OST would shift the rows of later grids. */
    if (kb_view_begin(miner->kb, err) < 0)
        return -1;

    struct mined_history history;
    int rc =
        history_open(&history, miner, err) < 0 ? -1 : mine_history(miner, &history, result, err);

    history_close(&history);
    kb_view_end(miner->kb);
    if (rc < 0)
        miner_result_release(result);
    return rc;
}

int miner_mine(struct kb *kb, const struct settings *settings, const struct miner_method *method,
               struct miner_result *result, struct error *err)
{
    return miner_run(&(struct miner){.kb = kb, .settings = settings, .method = method}, result,
                     err);
}
