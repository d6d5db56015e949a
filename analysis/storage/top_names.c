/* Gives the rows of `iogate top` their users and names. */
#include "analysis/storage/top_names.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "common/idmap.h"
#include "common/order.h"
#include "common/units.h"
#include "knowledgebase/jobs.h"

/* A job's cached writes reach the servers after its end, and the clocks differ. */
#define RUN_SLACK_S 300
#define MAX_USER_LOOKUPS 1000

/* The first of a job's rows, which top_count_jobs has sorted; or where it would be. */
static size_t first_row(const struct top *top, uint32_t job_id)
{
    return LOWER_BOUND(i, top->count, top->rows[i].job_id < job_id);
}

static bool is_row_of(const struct top *top, size_t index, uint32_t job_id)
{
    return job_id != 0 && index < top->count && top->rows[index].job_id == job_id;
}

void top_name_row(struct top *top, struct top_row *row, const struct job_record *job)
{
    row->label = top_keep_text(top, job->label);
    row->user = top_keep_text(top, job->user);
    row->name = top_keep_text(top, job->name);
    row->account = top_keep_text(top, job->account);
    row->nodes = job->nodes;
}

/* Runs come in order of start, so of two with one id the later stays. */
static int name_from_run(void *arg, const struct job_record *job, struct error *err)
{
    struct top *top = arg;
    uint64_t id;

    (void)err;
    if (!units_parse_count(job->id, &id) || id > UINT32_MAX)
        return 0;
    for (size_t i = first_row(top, id); is_row_of(top, i, id); i++)
        if (!top->rows[i].in_queue && (!top->rows[i].user || (double)job->start_s < top->to_s))
            top_name_row(top, &top->rows[i], job);
    return 0;
}

int top_name_from_history(struct top *top, struct kb *kb, struct error *err)
{
    struct kb_job_filter filter = {.from_s = (int64_t)top->from_s - RUN_SLACK_S,
                                   .to_s = (int64_t)top->to_s + RUN_SLACK_S,
                                   .with_running = true};

    return top_unnamed_jobs(top) ? kb_jobs_each(kb, &filter, name_from_run, top, err) : 0;
}

void top_name_from_queue(struct top *top, const struct queue *queue)
{
    for (const struct queued_job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        char label[48];

        /* A job that began later has only been given the same id. */
        if (job->state == QUEUED_PENDING || job->start_s > top->to_s + RUN_SLACK_S)
            continue;
        snprintf(label, sizeof label, "%" PRIu32 "%s%.20s",
                 *job->task_ids ? job->group_id : job->id, *job->task_ids ? "_" : "",
                 job->task_ids);
        for (size_t i = first_row(top, job->id); is_row_of(top, i, job->id); i++) {
            top->rows[i].in_queue = true;
            top_name_row(top, &top->rows[i],
                         &(struct job_record){.label = label,
                                              .user = job->user,
                                              .name = job->name,
                                              .account = job->account,
                                              .nodes = job->nodes});
        }
    }
}

size_t top_unnamed_jobs(const struct top *top)
{
    size_t count = 0;

    for (size_t i = 0; i < top->count; i++)
        count += top->rows[i].job_id && top->rows[i].jobs && !top->rows[i].user;
    return count;
}

void top_name_processes(struct top *top)
{
    struct idmap users = {0};

    for (size_t i = 0; i < top->count; i++) {
        struct top_row *row = &top->rows[i];
        const char *dot = row->job_id == 0 && row->name ? strrchr(row->name, '.') : NULL, **user;
        const struct passwd *entry;
        uint64_t uid;

        if (!dot || !units_parse_count(dot + 1, &uid) || uid >= UINT32_MAX ||
            !(user = idmap_obtain(&users, uid, sizeof *user)))
            continue;
        if (!*user) {
            entry = users.count <= MAX_USER_LOOKUPS ? getpwuid(uid) : NULL;
            *user = top_keep_text(top, entry ? entry->pw_name : dot + 1);
        }
        row->user = *user;
    }
    idmap_clear(&users);
}
