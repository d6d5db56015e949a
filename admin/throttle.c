/* Only iogated talks to the servers. So there is one writer of rules, and a rule is started only by
 * a program that has the right to stop it. */
#include "admin/throttle.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/iogated.h"
#include "common/array.h"
#include "common/clock.h"
#include "common/hostlist.h"
#include "common/state.h"
#include "common/text.h"
#include "knowledgebase/jobstats.h"
#include "readers/slurm/squeue.h"

#define LOCK_WAIT_S 10
#define ANSWER_WAIT_S 120
#define ANSWER_POLL_US 50000
#define REQUEST_SIZE_WINDOW_S 600

static void name_caller(char *name, size_t size)
{
    const struct passwd *user = getpwuid(getuid());
    const char *sudo_user = getuid() == 0 ? getenv("SUDO_USER") : NULL;

    if (sudo_user || user)
        text_copy(name, size, sudo_user ? sudo_user : user->pw_name);
    else
        snprintf(name, size, "%u", (unsigned)getuid());
}

int throttle_find_jobs(struct throttle_request *request, struct throttled_jobs *jobs,
                       struct error *err)
{
    struct queue_selection selected = {0};
    struct queue queue;
    int status = squeue_read(&queue, err) < 0
                     ? -1
                     : squeue_select(&queue, request->job_id, request->task_id, &selected, err);
    bool absent = status == 0 && selected.running_count == 0;

    name_caller(request->by, sizeof request->by);
    *jobs = (struct throttled_jobs){selected.running, selected.running_count, selected.nodes};
    if (selected.first) {
        TEXT_COPY(request->user, selected.first->user);
        TEXT_COPY(request->name, selected.first->name);
    }
    squeue_release(&queue);
    return absent ? error_set(err, "squeue shows no such job running") : status;
}

struct request_sizes {
    const struct throttled_jobs *jobs;
    double bytes, requests;
};

static int add_requests(void *arg, const struct job_interval *interval, struct error *err)
{
    struct request_sizes *sizes = arg;
    uint64_t requests =
        interval->operations[OPERATION_READ] + interval->operations[OPERATION_WRITE];

    (void)err;
    for (size_t i = 0; requests > 0 && i < sizes->jobs->count; i++) {
        if (sizes->jobs->ids[i] == interval->job) {
            sizes->bytes += (double)interval->read_bytes + (double)interval->write_bytes;
            sizes->requests += (double)requests;
        }
    }
    return 0;
}

double throttle_request_bytes(const struct config *config, const struct throttled_jobs *jobs)
{
    const struct kb_traffic_filter recent = {
        .from_ms = (int64_t)(clock_now_s() - REQUEST_SIZE_WINDOW_S) * 1000};
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, NULL);
    struct request_sizes sizes = {.jobs = jobs};
    struct error ignored;

    if (kb)
        kb_job_traffic_each(kb, &recent, add_requests, &sizes, &ignored);
    kb_close(kb);
    return sizes.requests > 0 ? sizes.bytes / sizes.requests : 0;
}

size_t throttle_server_count(const struct settings *settings, enum tbf_service service)
{
    const char *servers = service == TBF_OST_IO ? settings->throttle.oss : settings->throttle.mds;
    uint32_t count;

    return *servers && hostlist_count(servers, &count) ? count : 0;
}

static bool covers(uint32_t job_id, uint32_t task_id, const struct throttle_request *request)
{
    return request->job_id == job_id &&
           (task_id == THROTTLE_WHOLE_JOB || request->task_id == task_id);
}

static int append(struct throttle_requests *requests, struct throttle_request *request,
                  struct error *err)
{
    request->serial = requests->count ? requests->items[requests->count - 1].serial + 1
                                      : (uint64_t)request->start_s;
    if (requests->count >= THROTTLES_KEPT) {
        size_t oldest = 0;

        while (oldest < requests->count &&
               throttle_is_due(&requests->items[oldest], request->start_s))
            oldest++;
        if (oldest == requests->count)
            return error_set(err, "%d throttles are in force, which is the limit", THROTTLES_KEPT);
        memmove(requests->items + oldest, requests->items + oldest + 1,
                (--requests->count - oldest) * sizeof *requests->items);
    }
    if (ARRAY_RESERVE(requests->items, requests->capacity, requests->count + 1) < 0)
        return error_no_memory(err);
    requests->items[requests->count++] = *request;
    return 0;
}

/* Ends the requests for a job, and adds `fresh` unless it is NULL. `newest` is the serial of the
 * last one that changed, or 0. */
static int edit_requests(const char *state_dir, uint32_t job_id, uint32_t task_id,
                         struct throttle_request *fresh, uint64_t *newest, struct error *err)
{
    int lock = state_lock(state_dir, STATE_THROTTLES, LOCK_WAIT_S, err);
    struct throttle_requests requests = {0};
    struct throttle_status status = {0};
    int result = lock < 0 ? -1 : throttle_requests_read(state_dir, &requests, err);

    *newest = 0;
    throttle_status_read(state_dir, &status, NULL);
    for (size_t i = 0; i < requests.count; i++) {
        struct throttle_request *request = &requests.items[i];
        const struct throttle_outcome *outcome = throttle_outcome_of(&status, request->serial);

        if (!covers(job_id, task_id, request) || (outcome && outcome->state == THROTTLE_ENDED))
            continue;
        *newest = request->serial;
        if (!throttle_is_due(request, clock_now_s()))
            continue;
        name_caller(request->stopped_by, sizeof request->stopped_by);
        request->end_s = clock_now_s();
    }
    if (result == 0 && fresh && (result = append(&requests, fresh, err)) == 0)
        *newest = fresh->serial;
    if (result == 0 && *newest)
        result = throttle_requests_write(state_dir, &requests, err);
    throttle_status_release(&status);
    free(requests.items);
    if (lock >= 0)
        close(lock);
    return result;
}

/* Reads the status once it has that request, as ended if `ended`. False if it never does. */
static bool await_answer(const char *state_dir, uint64_t serial, bool ended,
                         struct throttle_status *status)
{
    for (double give_up_s = clock_steady_s() + ANSWER_WAIT_S;; usleep(ANSWER_POLL_US)) {
        const struct throttle_outcome *outcome;

        throttle_status_read(state_dir, status, NULL);
        if ((outcome = throttle_outcome_of(status, serial)) && (!ended || outcome->ended_s > 0))
            return true;
        if (clock_steady_s() > give_up_s || !iogated_runs(state_dir))
            return false;
        throttle_status_release(status);
    }
}

int throttle_submit(const char *state_dir, struct throttle_request *request,
                    struct throttle_outcome *outcome, struct error *err)
{
    struct throttle_status status;
    uint64_t serial;

    if (!iogated_runs(state_dir))
        return error_set(err,
                         "iogated is not running on %s, so nothing would end the throttle; start "
                         "it, or use --print",
                         state_dir);
    if (edit_requests(state_dir, request->job_id, request->task_id, request, &serial, err) < 0)
        return -1;
    *outcome = await_answer(state_dir, serial, false, &status)
                   ? *throttle_outcome_of(&status, serial)
                   : (struct throttle_outcome){.problem = "iogated did not answer; see its log"};
    throttle_status_release(&status);
    if (outcome->state == THROTTLE_ACTIVE)
        return 0;
    if (edit_requests(state_dir, request->job_id, request->task_id, NULL, &serial, err) < 0)
        return -1;
    return error_set(err, "the job is not throttled: %s",
                     *outcome->problem ? outcome->problem : "it runs no more");
}

int throttle_stop(const char *state_dir, uint32_t job_id, uint32_t task_id,
                  struct throttle_status *left, struct error *err)
{
    struct throttle_requests requests;
    uint64_t serial;
    size_t kept = 0;

    *left = (struct throttle_status){0};
    if (edit_requests(state_dir, job_id, task_id, NULL, &serial, err) < 0)
        return -1;
    if (serial == 0)
        return error_set(err, "that job is not throttled by iogate; see 'iogate throttle --list'");
    await_answer(state_dir, serial, true, left);

    int status = throttle_requests_read(state_dir, &requests, err);
    for (size_t i = 0; i < left->rule_count; i++)
        for (size_t j = 0; j < requests.count; j++)
            if (requests.items[j].serial == left->rules[i].serial &&
                covers(job_id, task_id, &requests.items[j])) {
                left->rules[kept++] = left->rules[i];
                break;
            }
    left->rule_count = kept;
    free(requests.items);
    return status;
}
