/* Drives a private gate with the jobs of the queue. */
#include "analysis/gate/advice.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "policy/campaign_key.h"
#include "statefiles/explain.h"

#define MAX_QUEUED 1000

struct adviser {
    const struct advice_input *input;
    struct gate *gate;
    const struct queued_job *queued[MAX_QUEUED]; /* the first that wait for nodes */
    size_t queued_count;
    uint32_t spare_id; /* pending tasks have no ids yet; these count down from above Slurm's */
};

/* False if it is light, with all its tasks at once. */
static bool demand_of(const struct adviser *adviser, const struct queued_job *job,
                      struct pattern *demand)
{
    const struct advice_input *input = adviser->input;
    struct match_sources sources = {&input->control->settings, input->snapshot, input->history,
                                    false};

    match_demand(&sources,
                 &(struct match_job){job->user, job->name, .nodes = {job->nodes, job->nodes}},
                 demand);
    return match_is_heavy(sources.settings, demand, job->tasks ? job->tasks : 1);
}

static struct gate_job describe(const struct queued_job *job, const struct pattern *demand)
{
    bool is_task = *job->task_ids;

    return (struct gate_job){
        .id = job->id,
        .group_id = job->group_id,
        .campaign =
            campaign_key(job->user, demand->key.name, job->nodes, is_task ? job->group_id : 0),
        .pattern = demand,
        .limit_s = job->limit_s,
        .first_delayed_s = explain_comment_first_delayed_s(job->system_comment),
        .nodes = job->nodes,
        .tasks = job->tasks,
        .is_task = is_task,
        .task_id = (uint32_t)strtoul(job->task_ids, NULL, 10),
        .user = job->user,
        .qos = job->qos,
        .account = job->account,
        .reservation = job->reservation,
        .interactive = !job->batch,
        .deadline_s = job->deadline_s,
    };
}

/* Jobs that ended lately still show in the load table, and the rule allows for that. */
static void charge_started(struct adviser *adviser, const struct queued_job *job)
{
    struct pattern demand;
    struct gate_job described;
    double now_s = adviser->input->now_s;

    if (job->state == QUEUED_PENDING || job->start_s == 0 ||
        (job->state == QUEUED_ENDED && job->end_s == job->start_s))
        return;
    demand_of(adviser, job, &demand);
    described = describe(job, &demand);
    gate_started(adviser->gate, &described, job->start_s < now_s ? job->start_s : now_s, false);
    if (job->state == QUEUED_ENDED)
        gate_ended(adviser->gate, job->id,
                   job->end_s > 0 && job->end_s < now_s ? job->end_s : now_s);
}

/* How many more of its tasks Slurm would start: 4-99%10 lets only ten run at once. */
static uint32_t startable_tasks(const struct queue *queue, const struct queued_job *job)
{
    const char *throttle = strchr(job->task_ids, '%');
    unsigned long room = throttle ? strtoul(throttle + 1, NULL, 10) : 0;

    if (room == 0)
        return job->tasks;
    for (size_t i = 0; i < queue->count && room > 0; i++)
        room -= queue->jobs[i].group_id == job->group_id && queue->jobs[i].state == QUEUED_RUNNING;
    return room < job->tasks ? (uint32_t)room : job->tasks;
}

static uint32_t queued_nodes(const struct adviser *adviser, const struct queued_job *job,
                             const char *partition)
{
    double nodes = 0;

    for (size_t i = 0; i < adviser->queued_count; i++) {
        const struct queued_job *other = adviser->queued[i];

        if (strcmp(other->user, job->user) != 0 &&
            strcspn(other->partitions, ",") == strlen(partition) &&
            strncmp(other->partitions, partition, strlen(partition)) == 0)
            nodes += (double)other->nodes * other->tasks;
    }
    return nodes < UINT32_MAX ? (uint32_t)nodes : UINT32_MAX;
}

static bool waits_for_nodes(const struct queued_job *job)
{
    return job->state == QUEUED_PENDING &&
           (strcmp(job->reason, "Resources") == 0 || strcmp(job->reason, "Priority") == 0);
}

/* Its campaign may be known from the jobs that run, or be too new to start at full width. */
static bool is_weighed(const struct adviser *adviser, const struct queued_job *job,
                       struct pattern *demand)
{
    bool heavy = demand_of(adviser, job, demand);
    struct gate_job described = describe(job, demand);

    return heavy || gate_weighs(adviser->gate, &described, adviser->input->now_s);
}

static void judge(struct adviser *adviser, struct advice *advice)
{
    const struct queued_job *job = advice->job;
    struct pattern demand = advice->decision.pattern;
    struct gate_job described = describe(job, &demand);
    char partition[SETTINGS_NAME_SIZE];
    double now_s = adviser->input->now_s;
    uint32_t tasks = startable_tasks(adviser->input->queue, job);
    struct decision decision;

    TEXT_COPY(partition, job->partitions);
    partition[strcspn(partition, ",")] = '\0';
    described.partition = partition;
    described.queued_nodes = queued_nodes(adviser, job, partition);
    gate_ask(adviser->gate, &described, now_s, &advice->decision);
    decision = advice->decision;
    if (adviser->input->alone || !job->eligible) {
        advice->tasks_to_run = !decision.delay && tasks > 0;
        return;
    }
    while (!decision.delay && advice->tasks_to_run < tasks &&
           advice->tasks_to_run < ADVICE_MAX_TASKS) {
        described.id = adviser->spare_id--;
        gate_started(adviser->gate, &described, now_s, true);
        advice->tasks_to_run++;
        described.id = job->id;
        described.first_delayed_s = 0;
        described.task_id++;
        gate_ask(adviser->gate, &described, now_s, &decision);
    }
}

static int compare_priorities(const void *left, const void *right)
{
    const struct queued_job *a = ((const struct advice *)left)->job;
    const struct queued_job *b = ((const struct advice *)right)->job;

    if (a->eligible != b->eligible)
        return b->eligible - a->eligible;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static struct gate *open_gate(const struct advice_input *input)
{
    struct control *control = malloc(sizeof *control);
    struct gate *gate = control ? gate_create() : NULL;

    if (gate) {
        *control = *input->control;
        control->mode = MODE_ENFORCE;
        control->new_bases_advised = false;
        memset(&control->settings.policy.enforce, 0, sizeof control->settings.policy.enforce);
        gate_set_control(gate, control);
        gate_set_load(gate, input->load, input->load_problem);
    }
    free(control);
    return gate;
}

int advice_give(const struct advice_input *input, struct advice **advice, size_t *count,
                struct error *err)
{
    const struct queue *queue = input->queue;
    struct adviser adviser = {input, open_gate(input), .spare_id = UINT32_MAX};
    size_t pending = 0;

    for (size_t i = 0; i < queue->count; i++)
        pending += queue->jobs[i].state == QUEUED_PENDING;
    *count = 0;
    if (!(*advice = adviser.gate ? calloc(pending + 1, sizeof **advice) : NULL)) {
        gate_destroy(adviser.gate);
        return error_no_memory(err);
    }
    for (size_t i = 0; i < queue->count; i++) {
        const struct queued_job *job = &queue->jobs[i];

        charge_started(&adviser, job);
        if (waits_for_nodes(job) && adviser.queued_count < MAX_QUEUED)
            adviser.queued[adviser.queued_count++] = job;
    }
    gate_review(adviser.gate, input->now_s); /* measures the running jobs */
    for (size_t i = 0; i < queue->count; i++) {
        const struct queued_job *job = &queue->jobs[i];

        if (job->state == QUEUED_PENDING &&
            is_weighed(&adviser, job, &(*advice)[*count].decision.pattern))
            (*advice)[(*count)++].job = job;
    }
    qsort(*advice, *count, sizeof **advice, compare_priorities);
    for (size_t i = 0; i < *count; i++)
        judge(&adviser, &(*advice)[i]);
    gate_destroy(adviser.gate);
    return 0;
}
