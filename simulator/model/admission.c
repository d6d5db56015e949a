/* The policies of the simulated cluster. */
#include "simulator/model/admission.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "loadtable/histogram.h"
#include "policy/gate.h"

#define USUAL_BUSY_LOAD 0.5
#define USUAL_LICENCES 4

struct standing {
    double first_refused_s; /* 0: never */
    bool drained;
};

struct admission {
    const struct cluster_workload *workload;
    enum cluster_policy policy;
    double setting;
    struct control *control;
    struct gate *gate; /* NULL for a baseline */
    struct histogram **histograms;
    double *entered_s; /* by OST: its histogram has the time until then, and it was idle since */
    struct load_view view;
    double sampled_s, published_s;
    struct standing *standings; /* by job */
    int *running;               /* heavy jobs, by file system */
    size_t waiting;             /* jobs that were refused and have not started */
};

int cluster_filesystem_of(const struct cluster_workload *workload, const struct pattern *pattern)
{
    for (size_t i = 0; pattern && i < workload->filesystem_count; i++) {
        if (strcmp(workload->filesystems[i].name, pattern->filesystem) == 0)
            return (int)i;
    }
    return -1;
}

static int create_table(struct admission *keeper)
{
    const struct cluster_workload *workload = keeper->workload;
    const struct load_settings *shape = &keeper->control->settings.load;
    struct load_view *view = &keeper->view;
    size_t count = 0;

    for (size_t i = 0; i < workload->filesystem_count; i++)
        count += (size_t)workload->filesystems[i].osts;
    *view = (struct load_view){.span_s = shape->window_s * shape->windows,
                               .bands = shape->bands,
                               .stale_after_s = shape->stale_after_s};
    view->osts = calloc(count + 1, sizeof *view->osts);
    keeper->histograms = calloc(count + 1, sizeof(struct histogram *));
    keeper->entered_s = calloc(count + 1, sizeof *keeper->entered_s);
    if (!view->osts || !keeper->histograms || !keeper->entered_s)
        return -1;
    for (size_t i = 0; i < workload->filesystem_count; i++) {
        const struct cluster_filesystem *filesystem = &workload->filesystems[i];

        for (int index = 0; index < filesystem->osts; index++) {
            struct load_ost *ost = &view->osts[view->count];

            TEXT_COPY(ost->filesystem, filesystem->name);
            snprintf(ost->name, sizeof ost->name, "%s-OST%04x", filesystem->name, index);
            if (!(keeper->histograms[view->count++] =
                      histogram_create(shape, filesystem->ost_bytes_per_s)))
                return -1;
        }
    }
    return 0;
}

static double setting_for(const struct cluster_options *options, const struct control *control)
{
    if (options->policy == CLUSTER_NONE || options->policy == CLUSTER_DEFAULT)
        return NAN;
    if (options->setting > 0)
        return options->setting;
    if (options->policy == CLUSTER_AID)
        return control->settings.policy.aid.impact_factor;
    return options->policy == CLUSTER_BUSY ? USUAL_BUSY_LOAD : USUAL_LICENCES;
}

static int configure(struct admission *keeper, const struct cluster_options *options)
{
    struct control *control = keeper->control = control_create();

    if (!control)
        return -1;
    if (options->control)
        *control = *options->control;
    control->mode = MODE_ENFORCE;
    control->release_all_s = 0;
    control->release_count = 0;
    keeper->setting = setting_for(options, control);
    if (options->policy != CLUSTER_AID && options->policy != CLUSTER_DEFAULT)
        return 0;
    control->settings.policy.rule = options->policy == CLUSTER_AID ? POLICY_AID : POLICY_DEFAULT;
    if (options->policy == CLUSTER_AID)
        control->settings.policy.aid.impact_factor = keeper->setting;
    if (!(keeper->gate = gate_create()))
        return -1;
    gate_set_control(keeper->gate, control);
    return 0;
}

struct admission *admission_create(const struct cluster_workload *workload,
                                   const struct cluster_options *options)
{
    struct admission *keeper = calloc(1, sizeof *keeper);

    if (!keeper)
        return NULL;
    keeper->workload = workload;
    keeper->policy = options->policy;
    keeper->standings = calloc(workload->job_count + 1, sizeof *keeper->standings);
    keeper->running = calloc(workload->filesystem_count + 1, sizeof *keeper->running);
    if (keeper->standings && keeper->running && configure(keeper, options) == 0 &&
        create_table(keeper) == 0)
        return keeper;
    admission_destroy(keeper);
    return NULL;
}

void admission_destroy(struct admission *keeper)
{
    if (!keeper)
        return;
    for (size_t i = 0; i < keeper->view.count; i++)
        free(keeper->histograms[i]);
    free(keeper->histograms);
    free(keeper->entered_s);
    free(keeper->view.osts);
    free(keeper->standings);
    free(keeper->running);
    free(keeper->control);
    gate_destroy(keeper->gate);
    free(keeper);
}

double admission_setting(const struct admission *keeper)
{
    return keeper->setting;
}

bool admission_reads_load(const struct admission *keeper)
{
    return keeper->gate || keeper->policy == CLUSTER_BUSY;
}

/* Most samples are idle, and a stretch of them is entered as one. */
static void enter(struct admission *keeper, size_t ost, double until_s, double bytes)
{
    if (until_s > keeper->entered_s[ost])
        histogram_add(keeper->histograms[ost], keeper->entered_s[ost], until_s, 0, bytes);
    keeper->entered_s[ost] = until_s;
}

void admission_sample(struct admission *keeper, double start_s, double end_s, const double *bytes)
{
    if (!admission_reads_load(keeper))
        return;
    for (size_t i = 0; i < keeper->view.count; i++) {
        if (keeper->sampled_s == 0)
            keeper->entered_s[i] = start_s;
        if (bytes[i] == 0)
            continue;
        enter(keeper, i, start_s, 0);
        enter(keeper, i, end_s, bytes[i]);
    }
    keeper->sampled_s = end_s;
}

/* The table is summed up only when somebody looks, which gives the same as doing it always. */
static void publish(struct admission *keeper)
{
    if (keeper->published_s == keeper->sampled_s)
        return;
    keeper->published_s = keeper->sampled_s;
    for (size_t i = 0; i < keeper->view.count; i++) {
        enter(keeper, i, keeper->sampled_s, 0);
        histogram_summarize(keeper->histograms[i], keeper->sampled_s, &keeper->view.osts[i]);
    }
    if (keeper->gate)
        gate_set_load(keeper->gate, &keeper->view, NULL);
}

void admission_review(struct admission *keeper, double now_s)
{
    if (!keeper->gate)
        return;
    if (keeper->waiting > 0)
        publish(keeper);
    gate_review(keeper->gate, now_s);
}

static struct gate_job describe(const struct admission *keeper, size_t index)
{
    const struct cluster_job *job = &keeper->workload->jobs[index];

    return (struct gate_job){.id = job->id,
                             .group_id = job->group_id ? job->group_id : job->id,
                             .pattern = job->known,
                             .limit_s = job->limit_s,
                             .nodes = job->nodes,
                             .qos = job->qos,
                             .partition = job->partition,
                             .account = job->account,
                             .reservation = job->reservation,
                             .drained = keeper->standings[index].drained};
}

static bool gate_admits(struct admission *keeper, size_t index, double now_s, int *cause)
{
    struct gate_job job = describe(keeper, index);
    struct decision decision;

    publish(keeper);
    gate_ask(keeper->gate, &job, now_s, &decision);
    gate_note(keeper->gate, &job, now_s, &decision);
    *cause = decision.cause;
    return !decision_blocks_start(&decision);
}

static double filesystem_load(struct admission *keeper, int index)
{
    const struct cluster_filesystem *filesystems = keeper->workload->filesystems;
    const struct load_ost *osts = keeper->view.osts;
    double bytes_per_s = 0;

    publish(keeper);
    for (int i = 0; i < index; i++)
        osts += filesystems[i].osts;
    for (int i = 0; i < filesystems[index].osts; i++)
        bytes_per_s += osts[i].mean_bytes_per_s;
    return bytes_per_s / filesystems[index].osts / filesystems[index].ost_bytes_per_s;
}

/* A baseline has the maximum delay, and nothing else of the gate. */
static bool baseline_admits(struct admission *keeper, size_t job, double now_s)
{
    int filesystem = cluster_filesystem_of(keeper->workload, keeper->workload->jobs[job].known);
    double first_s = keeper->standings[job].first_refused_s;

    if (keeper->policy == CLUSTER_NONE || filesystem < 0 ||
        (first_s > 0 && now_s - first_s >= keeper->control->settings.policy.max_delay_s))
        return true;
    if (keeper->policy == CLUSTER_LICENCES)
        return keeper->running[filesystem] < keeper->setting;
    return filesystem_load(keeper, filesystem) <= keeper->setting;
}

bool admission_admits(struct admission *keeper, size_t job, double now_s, int *cause)
{
    struct standing *standing = &keeper->standings[job];

    *cause = CAUSE_BUSY;
    if (!keeper->workload->jobs[job].known || (keeper->gate ? gate_admits(keeper, job, now_s, cause)
                                                            : baseline_admits(keeper, job, now_s)))
        return true;
    if (standing->first_refused_s == 0) {
        standing->first_refused_s = now_s;
        keeper->waiting++;
    }
    return false;
}

void admission_reserved(struct admission *keeper, size_t job, double start_s, double now_s)
{
    struct gate_job wide = describe(keeper, job);

    if (!keeper->gate || !wide.pattern ||
        wide.nodes <= keeper->control->settings.policy.wide_share * keeper->workload->nodes)
        return;
    keeper->standings[job].drained = true;
    gate_expect(keeper->gate, &wide, start_s, now_s);
}

static void count_running(struct admission *keeper, size_t job, int change)
{
    int filesystem = cluster_filesystem_of(keeper->workload, keeper->workload->jobs[job].known);

    if (filesystem >= 0)
        keeper->running[filesystem] += change;
}

void admission_started(struct admission *keeper, size_t job, double now_s, bool more_pending)
{
    struct gate_job started = describe(keeper, job);

    count_running(keeper, job, 1);
    keeper->waiting -= keeper->standings[job].first_refused_s > 0;
    if (keeper->gate && started.pattern)
        gate_started(keeper->gate, &started, now_s, more_pending);
}

void admission_ended(struct admission *keeper, size_t job, double now_s)
{
    count_running(keeper, job, -1);
    if (keeper->gate)
        gate_ended(keeper->gate, keeper->workload->jobs[job].id, now_s);
}
