/* Runs sacct for one window of time. */
#include "readers/slurm/sacct_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "common/array.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "readers/io/table.h"
#include "readers/slurm/squeue.h"

#define TIMEOUT_S 1800
#define DELIMITER_OPTION "--delimiter="
#define COLUMNS                                                                             \
    "--format=Cluster,JobID,JobIDRaw,User,Account,Partition,QOS,Reservation,NNodes,Submit," \
    "Eligible,Start,End,TimelimitRaw,State,TRESUsageInTot,TRESUsageOutTot,JobName"
#define ENDED_STATES "--state=CD,F,CA,TO,OOM,NF,PR,RQ,DL"
#define JOBS_OPTION "--jobs="

/* Some of the jobs that ended in the window, but started before it. */
struct early_jobs {
    char option[8192];
    int64_t first_start_s;
};

struct window {
    const struct sacct_query *query;
    const struct record_sink *sink;
    struct early_jobs *early;
    size_t count, capacity;
};

/* sacct escapes nothing, so with a delimiter that users could know, one job's name could pose as a
 * record or fail every import. These are control bytes, and only the first is 0x1f. */
static int choose_delimiter(char *delimiter, struct error *err)
{
    if (getrandom(delimiter, TABLE_DELIMITER_MAX, 0) != TABLE_DELIMITER_MAX)
        return error_errno(err, "cannot get random bytes");
    delimiter[0] = 0x1f;
    for (int i = 1; i < TABLE_DELIMITER_MAX; i++)
        delimiter[i] = (char)(0x0e + (delimiter[i] & 0x0f));
    return 0;
}

/* `filter` is one more option, or NULL. */
static int ask(const struct sacct_query *query, const char *filter, const struct record_sink *sink,
               struct reader_report *report, struct error *err)
{
    char option[sizeof DELIMITER_OPTION + TABLE_DELIMITER_MAX] = DELIMITER_OPTION;
    char *delimiter = option + strlen(DELIMITER_OPTION);
    char from[48];
    char to[48];
    const char *columns = COLUMNS;
    const char *const argv[] = {
        "sacct", "--allusers", "--duplicates", "--parsable2", "--noconvert", option,
        from,    to,           columns,        filter,        NULL};
    char *text;
    int status;

    snprintf(from, sizeof from, "--starttime=uts%lld", (long long)query->from_s);
    snprintf(to, sizeof to, "--endtime=uts%lld", (long long)query->to_s);
    if (choose_delimiter(delimiter, err) < 0)
        return -1;
    if (squeue_prepare(err) < 0)
        return -1;
    text = subprocess_collect(&(struct subprocess){argv, NULL, TIMEOUT_S, query->stop_fd}, err);
    if (!text)
        return -1;
    /* Even a day without jobs has a header. */
    status =
        *text
            ? reader_read_memory(text, strlen(text), "sacct's output",
                                 &(struct reader_options){.delimiter = delimiter, .verbatim = true},
                                 sink, report, err)
            : error_set(err, "sacct printed nothing");
    free(text);
    return status;
}

static int note_early_job(struct window *window, const struct job_record *job, struct error *err)
{
    struct early_jobs *early = window->count ? &window->early[window->count - 1] : NULL;

    if (early && strlen(early->option) + 1 + strlen(job->id) < sizeof early->option) {
        text_append(early->option, sizeof early->option, ",%s", job->id);
        if (job->start_s < early->first_start_s)
            early->first_start_s = job->start_s;
        return 0;
    }
    if (ARRAY_RESERVE(window->early, window->capacity, window->count + 1) < 0)
        return error_no_memory(err);
    early = &window->early[window->count++];
    snprintf(early->option, sizeof early->option, JOBS_OPTION "%s", job->id);
    early->first_start_s = job->start_s;
    return 0;
}

static int take_job(void *arg, const struct job_record *job, struct error *err)
{
    struct window *window = arg;
    const struct record_sink *sink = window->sink;

    if (sink->step && job->start_s < window->query->from_s && job->end_s &&
        job->end_s <= window->query->to_s && note_early_job(window, job, err) < 0)
        return -1;
    return sink->job ? sink->job(sink->arg, job, err) : 0;
}

static int take_step(void *arg, const struct step_record *step, struct error *err)
{
    const struct record_sink *sink = ((struct window *)arg)->sink;

    return sink->step ? sink->step(sink->arg, step, err) : 0;
}

/* slurmdbd gives only the steps that ran in the window, so older jobs are asked for again. */
int sacct_run(const struct sacct_query *query, const struct record_sink *sink,
              struct reader_report *report, struct error *err)
{
    struct window window = {query, .sink = sink};
    struct record_sink both = {&window, .job = take_job, .step = take_step};
    struct record_sink steps = {&window, .step = take_step};
    int status = ask(query, query->only_ended ? ENDED_STATES : NULL, &both, report, err);

    for (size_t i = 0; i < window.count && status == 0; i++) {
        struct sacct_query whole = *query;

        whole.from_s = window.early[i].first_start_s;
        status = ask(&whole, window.early[i].option, &steps, &(struct reader_report){0}, err);
    }
    free(window.early);
    return status;
}
