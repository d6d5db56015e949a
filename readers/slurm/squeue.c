/* Runs squeue and splits its output. squeue escapes nothing, and a job's name may hold any
 * separator and whole forged lines, so each field ends with a random word that no user can know. */
#include "readers/slurm/squeue.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/array.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/slurm/sacct_job.h"

#define TIMEOUT_S 60

/* clang-format off */
#define SQUEUE_FIELDS(X) \
    X(JobID) X(ArrayJobID) X(ArrayTaskID) X(HetJobID) X(State) X(Reason) X(PriorityLong) \
    X(NumNodes) X(BatchFlag) X(StartTime) X(EndTime) X(TimeLimit) X(Deadline) X(UserName) \
    X(Partition) X(QOS) X(Account) X(Reservation) X(System_Comment) X(Name)
/* clang-format on */
#define AS_INDEX(name) AT_##name,
#define AS_NAME(name) #name,

enum field_index {
    SQUEUE_FIELDS(AS_INDEX) FIELD_COUNT
};
static const char *const field_names[] = {SQUEUE_FIELDS(AS_NAME)};

/* Slurm has many words for "none", N/A and Unknown among them. */
static double number_or_zero(const char *text)
{
    uint64_t value;

    return units_parse_count(text, &value) ? (double)value : 0;
}

static uint32_t count_or_zero(const char *text)
{
    return (uint32_t)fmin(number_or_zero(text), UINT32_MAX);
}

static const char *text_or_empty(const char *text)
{
    return strcmp(text, "(null)") == 0 || strcmp(text, "N/A") == 0 ? "" : text;
}

/* Such as 1,4-20:2%5. The number after % is how many may run at once. */
static uint32_t count_tasks(const char *text)
{
    unsigned long count = 0;
    char *end;

    for (;; text = end + 1) {
        unsigned long first = strtoul(text, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        unsigned long step = *end == ':' ? strtoul(end + 1, &end, 10) : 1;

        count += last > first && step > 0 ? (last - first) / step + 1 : 1;
        if (*end != ',')
            return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
    }
}

/* squeue prints a job's flag, if it has one, in place of its state. */
static enum queued_state parse_state(const char *text)
{
    static const struct {
        const char *name;
        enum queued_state state;
    } states[] = {
        {"PENDING", QUEUED_PENDING},       {"EXPEDITING", QUEUED_PENDING},
        {"REQUEUED", QUEUED_PENDING},      {"REQUEUE_FED", QUEUED_PENDING},
        {"REQUEUE_HOLD", QUEUED_PENDING},  {"SPECIAL_EXIT", QUEUED_PENDING},
        {"RESV_DEL_HOLD", QUEUED_PENDING}, {"RUNNING", QUEUED_RUNNING},
        {"CONFIGURING", QUEUED_RUNNING},   {"RESIZING", QUEUED_RUNNING},
        {"SIGNALING", QUEUED_RUNNING},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(states); i++)
        if (strcmp(text, states[i].name) == 0)
            return states[i].state;
    return QUEUED_ENDED;
}

static struct queued_job make_job(char *const *fields)
{
    struct queued_job job = {
        .id = count_or_zero(fields[AT_JobID]),
        .group_id = count_or_zero(fields[AT_HetJobID]),
        .tasks = count_tasks(fields[AT_ArrayTaskID]),
        .nodes = count_or_zero(fields[AT_NumNodes]),
        .state = parse_state(fields[AT_State]),
        .batch = count_or_zero(fields[AT_BatchFlag]) > 0,
        .priority = number_or_zero(fields[AT_PriorityLong]),
        .start_s = number_or_zero(fields[AT_StartTime]),
        .end_s = number_or_zero(fields[AT_EndTime]),
        .limit_s = (double)sacct_duration_s(fields[AT_TimeLimit], 60),
        .deadline_s = number_or_zero(fields[AT_Deadline]),
        .task_ids = text_or_empty(fields[AT_ArrayTaskID]),
        .user = fields[AT_UserName],
        .name = fields[AT_Name],
        .qos = text_or_empty(fields[AT_QOS]),
        .account = text_or_empty(fields[AT_Account]),
        .reservation = text_or_empty(fields[AT_Reservation]),
        .reason = fields[AT_Reason],
        .system_comment = text_or_empty(fields[AT_System_Comment]),
        .partitions = fields[AT_Partition],
    };

    if (job.group_id == 0)
        job.group_id = *job.task_ids ? count_or_zero(fields[AT_ArrayJobID]) : job.id;
    job.eligible = job.priority > 0 && strcmp(job.reason, "BeginTime") != 0 &&
                   strncmp(job.reason, "Dependency", strlen("Dependency")) != 0;
    return job;
}

int squeue_split(struct queue *queue, const char *separator, struct error *err)
{
    size_t capacity = 0;

    for (char *rest = queue->text; *rest; rest += *rest == '\n') {
        char *fields[FIELD_COUNT];

        for (int i = 0; i < FIELD_COUNT; i++) {
            char *end = strstr(rest, separator);

            if (!end)
                return error_set(err, "squeue's output breaks off at the %s of its job number %zu",
                                 field_names[i], queue->count + 1);
            *end = '\0';
            fields[i] = rest;
            rest = end + strlen(separator);
        }
        if (ARRAY_RESERVE(queue->jobs, capacity, queue->count + 1) < 0)
            return error_no_memory(err);
        queue->jobs[queue->count] = make_job(fields);
        if (queue->jobs[queue->count++].id == 0)
            return error_set(err, "squeue printed '%.40s' for a job's id", fields[AT_JobID]);
    }
    return 0;
}

int squeue_prepare(struct error *err)
{
    static bool done;

    if (done)
        return 0;
    for (size_t i = 0; environ[i]; i++) {
        char name[128];

        if (strncmp(environ[i], "SQUEUE_", strlen("SQUEUE_")) != 0)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        /* That moves the later entries up, so look at this place again. */
        if (getenv(name) && unsetenv(name) == 0)
            i--;
    }
    /* Epoch times, and an array's task list in full. */
    if (setenv("SLURM_TIME_FORMAT", "%s", 1) < 0 || setenv("SLURM_BITSTR_LEN", "0", 1) < 0)
        return error_no_memory(err);
    done = true;
    return 0;
}

int squeue_read_within(struct queue *queue, double timeout_s, const int *stop_fd, struct error *err)
{
    char separator[24], format[FIELD_COUNT * 48] = "--Format=";
    const char *const argv[] = {"squeue",      "--noheader",   "--all", "--local",
                                "--noconvert", "--states=all", format,  NULL};
    uint64_t random;

    *queue = (struct queue){0};
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return error_errno(err, "cannot draw a random number");
    snprintf(separator, sizeof separator, "|%016" PRIx64 "|", random);
    for (int i = 0; i < FIELD_COUNT; i++)
        text_append(format, sizeof format, "%s%s:0%s", i ? "," : "", field_names[i], separator);
    if (squeue_prepare(err) < 0 ||
        !(queue->text =
              subprocess_collect(&(struct subprocess){argv, NULL, timeout_s, stop_fd}, err)))
        return -1;
    return squeue_split(queue, separator, err);
}

int squeue_read(struct queue *queue, struct error *err)
{
    return squeue_read_within(queue, TIMEOUT_S, NULL, err);
}

void squeue_release(struct queue *queue)
{
    free(queue->jobs);
    free(queue->text);
    *queue = (struct queue){0};
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

int squeue_select(const struct queue *queue, uint32_t job_id, uint32_t task_id,
                  struct queue_selection *selected, struct error *err)
{
    size_t capacity = 0;

    *selected = (struct queue_selection){0};
    for (const struct queued_job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        uint64_t task;
        bool is_task =
            job->group_id == job_id && units_parse_count(job->task_ids, &task) && task == task_id;

        if (job->state == QUEUED_ENDED ||
            (task_id == UINT32_MAX ? job->id != job_id && job->group_id != job_id : !is_task))
            continue;
        selected->first = job;
        if (job->state != QUEUED_RUNNING)
            continue;
        if (ARRAY_RESERVE(selected->running, capacity, selected->running_count + 1) < 0)
            return error_no_memory(err);
        selected->running[selected->running_count++] = job->id;
        selected->nodes += job->nodes;
    }
    if (selected->running)
        qsort(selected->running, selected->running_count, sizeof *selected->running, compare_ids);
    return 0;
}
