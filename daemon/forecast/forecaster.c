/* Imports the jobs that have ended, and republishes the I/O history. */
#include "daemon/forecast/forecaster.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "knowledgebase/bookmark.h"
#include "knowledgebase/ended_jobs.h"
#include "knowledgebase/import/import.h"
#include "readers/slurm/sacct_run.h"

#define BOOKMARK "sacct ended"
#define POLL_MS 500
#define FIRST_ROUND_S 10 /* the load table comes first */
/* Without sacct, jobs may still come from a source or an import, and their job_stats later. */
#define ROUND_WITHOUT_SACCT_S 120
/* `import --sacct` gets the older ones. */
#define LONGEST_CATCH_UP_S 86400
/* A job's record, its last step and its last job_stats are stored within this of its end. */
#define LATE_RECORDS_S 600

struct forecaster {
    char state_dir[STATE_DIR_MAX];
    int stop_fd;
    pthread_t thread;
    pthread_mutex_t mutex; /* guards the next two */
    struct settings configured;
    bool reconfigured;

    struct settings in_use;
    int64_t jobs_fingerprint;
    double changed_s; /* by the steady clock: when the jobs or the settings last did */
    bool sacct_fails;
    struct log_limit failures;
};

static int import_ended(struct forecaster *forecaster, struct kb *kb, struct error *err)
{
    int64_t now_s = (int64_t)clock_now_s() + 1, through_s;
    struct sacct_query query = {now_s - LONGEST_CATCH_UP_S, now_s, true, &forecaster->stop_fd};
    struct reader_report report = {0};
    struct kb_import_counts counts;
    struct kb_import *import;
    struct record_sink sink;
    int status;

    if (kb_bookmark(kb, BOOKMARK, &through_s, err) < 0 || !(import = kb_import_begin(kb, err)))
        return -1;
    if (through_s <= now_s && through_s - LATE_RECORDS_S > query.from_s)
        query.from_s = through_s - LATE_RECORDS_S;
    sink = kb_import_sink(import);
    status = sacct_run(&query, &sink, &report, err);
    if (status == 0)
        status = kb_import_commit(import, &counts, err);
    kb_import_destroy(import);
    return status < 0 ? -1 : kb_set_bookmark(kb, BOOKMARK, now_s, err);
}

static bool is_stopping(const struct forecaster *forecaster, int wait_ms)
{
    return poll(&(struct pollfd){.fd = forecaster->stop_fd, .events = POLLIN}, 1, wait_ms) > 0;
}

/* A host without accounting fails the same way for ever, so only a change is logged. */
static void ask_sacct(struct forecaster *forecaster, struct kb *kb)
{
    struct error problem;
    bool failed = import_ended(forecaster, kb, &problem) < 0;

    if (is_stopping(forecaster, 0))
        return;
    if (failed && !forecaster->sacct_fails)
        diag_warning("cannot learn of ended jobs: %s; trying again every forecast.sacct_interval, "
                     "which 0 turns off",
                     problem.text);
    else if (!failed && forecaster->sacct_fails)
        diag_note("sacct answers again");
    forecaster->sacct_fails = failed;
}

static int publish_if_due(struct forecaster *forecaster, struct kb *kb, struct error *err)
{
    int64_t fingerprint = 0;

    if (kb_recent_jobs_fingerprint(kb, &fingerprint, err) < 0)
        return -1;
    if (fingerprint != forecaster->jobs_fingerprint)
        forecaster->changed_s = clock_steady_s();
    if (fingerprint == 0 || clock_steady_s() - forecaster->changed_s > LATE_RECORDS_S)
        return 0;
    if (kb_io_history_publish(kb, forecaster->state_dir, &forecaster->in_use, err) < 0)
        return -1;
    forecaster->jobs_fingerprint = fingerprint;
    return 0;
}

static void run_round(struct forecaster *forecaster)
{
    struct error err;
    struct kb *kb = kb_open(forecaster->state_dir, KB_WRITE, &forecaster->in_use.history, &err);

    if (kb && forecaster->in_use.forecast.sacct_interval_s > 0)
        ask_sacct(forecaster, kb);
    if (!is_stopping(forecaster, 0) && (!kb || publish_if_due(forecaster, kb, &err) < 0))
        diag_limited(&forecaster->failures, "the forecasts are not up to date: %s", err.text);
    kb_close(kb);
}

/* Returns the time between rounds. */
static double take_settings(struct forecaster *forecaster)
{
    const struct forecast_settings *forecast = &forecaster->in_use.forecast;

    pthread_mutex_lock(&forecaster->mutex);
    if (forecaster->reconfigured) {
        forecaster->in_use = forecaster->configured;
        forecaster->jobs_fingerprint = 0;
    }
    forecaster->reconfigured = false;
    pthread_mutex_unlock(&forecaster->mutex);
    return forecast->sacct_interval_s > 0 ? forecast->sacct_interval_s : ROUND_WITHOUT_SACCT_S;
}

static void *run(void *arg)
{
    struct forecaster *forecaster = arg;
    double last_s = clock_steady_s(), longest_s = FIRST_ROUND_S;

    while (!is_stopping(forecaster, POLL_MS)) {
        if (clock_steady_s() - last_s < fmin(longest_s, take_settings(forecaster)))
            continue;
        run_round(forecaster);
        last_s = clock_steady_s();
        longest_s = INFINITY;
    }
    return NULL;
}

struct forecaster *forecaster_start(const char *state_dir, const struct settings *settings,
                                    struct error *err)
{
    struct forecaster *forecaster = calloc(1, sizeof *forecaster);

    if (forecaster && (forecaster->stop_fd = eventfd(0, EFD_CLOEXEC)) >= 0) {
        TEXT_COPY(forecaster->state_dir, state_dir);
        pthread_mutex_init(&forecaster->mutex, NULL);
        forecaster_configure(forecaster, settings);
        if (pthread_create(&forecaster->thread, NULL, run, forecaster) == 0)
            return forecaster;
        close(forecaster->stop_fd);
    }
    error_format(err, "cannot start the thread for forecasts");
    free(forecaster);
    return NULL;
}

void forecaster_configure(struct forecaster *forecaster, const struct settings *settings)
{
    pthread_mutex_lock(&forecaster->mutex);
    forecaster->configured = *settings;
    forecaster->reconfigured = true;
    pthread_mutex_unlock(&forecaster->mutex);
}

void forecaster_stop(struct forecaster *forecaster)
{
    if (!forecaster)
        return;
    eventfd_write(forecaster->stop_fd, 1);
    pthread_join(forecaster->thread, NULL);
    close(forecaster->stop_fd);
    free(forecaster);
}
