/* What the gate writes on a job. */
#include "plugin/job_reason.h"

#include "statefiles/explain.h"

#define PREFIX "IOGate"

static bool is_ours(const char *text)
{
    return text && strncmp(text, PREFIX, sizeof PREFIX - 1) == 0;
}

/* last_job_update makes clients fetch the jobs again, so it moves only on a real change. */
static void replace(char **field, const char *text)
{
    if (xstrcmp(*field, text) == 0)
        return;
    xfree(*field);
    *field = xstrdup(text);
    last_job_update = time(NULL);
}

bool job_reason_says_delayed(const job_record_t *job)
{
    return job->state_reason == WAIT_BURST_BUFFER_RESOURCE && is_ours(job->state_desc);
}

bool job_reason_present(const job_record_t *job)
{
    return is_ours(job->state_desc) || is_ours(job->system_comment);
}

void job_reason_show(job_record_t *job, const struct decision *decision)
{
    char text[EXPLAIN_SIZE];

    if (decision->delay) {
        explain_reason(decision, text);
        job_reason_set(job, text);
    } else {
        job_reason_clear(job);
    }
    if (decision->delay || is_ours(job->system_comment)) {
        explain_comment(decision, text);
        replace(&job->system_comment, text);
    }
}

void job_reason_show_priority(job_record_t *job, const struct decision *decision)
{
    char comment[EXPLAIN_SIZE];
    char *text;

    explain_comment(decision, comment);
    text = xstrdup_printf(PREFIX ": priority %s;%s", decision->delay ? "lowered" : "lifted",
                          comment + strlen(PREFIX ":"));
    replace(&job->system_comment, text);
    xfree(text);
}

void job_reason_set(job_record_t *job, const char *reason)
{
    job->state_reason = WAIT_BURST_BUFFER_RESOURCE;
    replace(&job->state_desc, reason);
}

void job_reason_clear(job_record_t *job)
{
    if (!is_ours(job->state_desc))
        return;
    replace(&job->state_desc, NULL);
    if (job->state_reason == WAIT_BURST_BUFFER_RESOURCE) {
        job->state_reason = WAIT_NO_REASON;
        job->start_time = IS_JOB_PENDING(job) ? 0 : job->start_time;
    }
}

void job_reason_clear_all(job_record_t *job)
{
    job_reason_clear(job);
    if (is_ours(job->system_comment))
        replace(&job->system_comment, NULL);
}
