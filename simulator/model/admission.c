/* The policies of the simulated cluster. */
#include "simulator/model/admission.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "loadtable/histogram.h"
#include "policy/gate.h"

#define USUAL_BUSY_LOAD 0.5
#define USUAL_LICENCES 4

struct job_admission {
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
    double *added_s; /* by OST: its histogram has the time until then, and it was idle since */
    struct load_view view;
    double sampled_s, published_s;
    struct job_admission *jobs; /* by job */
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

static int create_table(struct admission *admission)
{
    const struct cluster_workload *workload = admission->workload;
    const struct load_settings *shape = &admission->control->settings.load;
    struct load_view *view = &admission->view;
    size_t count = 0;

    for (size_t i = 0; i < workload->filesystem_count; i++)
        count += (size_t)workload->filesystems[i].osts;
    *view = (struct load_view){.span_s = shape->window_s * shape->windows,
                               .bands = shape->bands,
                               .stale_after_s = shape->stale_after_s};
    view->osts = calloc(count + 1, sizeof *view->osts);
    admission->histograms = calloc(count + 1, sizeof(struct histogram *));
    admission->added_s = calloc(count + 1, sizeof *admission->added_s);
    if (!view->osts || !admission->histograms || !admission->added_s)
        return -1;
    for (size_t i = 0; i < workload->filesystem_count; i++) {
        const struct cluster_filesystem *filesystem = &workload->filesystems[i];

        for (int index = 0; index < filesystem->osts; index++) {
            struct load_ost *ost = &view->osts[view->count];
            struct target_name target;

            target_of_ost(&target, filesystem->name, index);
            TEXT_COPY(ost->filesystem, filesystem->name);
            TEXT_COPY(ost->name, target.name);
            if (!(admission->histograms[view->count++] =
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

static int configure(struct admission *admission, const struct cluster_options *options)
{
    struct control *control = admission->control = control_create();

    if (!control)
        return -1;
    if (options->control)
        *control = *options->control;
    control->mode = MODE_ENFORCE;
    control->release_all_s = 0;
    control->release_count = 0;
    admission->setting = setting_for(options, control);
    if (options->policy != CLUSTER_AID && options->policy != CLUSTER_DEFAULT)
        return 0;
    control->settings.policy.rule = options->policy == CLUSTER_AID ? POLICY_AID : POLICY_DEFAULT;
    if (options->policy == CLUSTER_AID)
        control->settings.policy.aid.impact_factor = admission->setting;
    if (!(admission->gate = gate_create()))
        return -1;
    gate_set_control(admission->gate, control);
    return 0;
}

struct admission *admission_create(const struct cluster_workload *workload,
                                   const struct cluster_options *options)
{
    struct admission *admission = calloc(1, sizeof *admission);

    if (!admission)
        return NULL;
    admission->workload = workload;
    admission->policy = options->policy;
    admission->jobs = calloc(workload->job_count + 1, sizeof *admission->jobs);
    admission->running = calloc(workload->filesystem_count + 1, sizeof *admission->running);
    if (admission->jobs && admission->running && configure(admission, options) == 0 &&
        create_table(admission) == 0)
        return admission;
    admission_destroy(admission);
    return NULL;
}

void admission_destroy(struct admission *admission)
{
    if (!admission)
        return;
    for (size_t i = 0; i < admission->view.count; i++)
        free(admission->histograms[i]);
    free(admission->histograms);
    free(admission->added_s);
    free(admission->view.osts);
    free(admission->jobs);
    free(admission->running);
    free(admission->control);
    gate_destroy(admission->gate);
    free(admission);
}

double admission_setting(const struct admission *admission)
{
    return admission->setting;
}

bool admission_reads_load(const struct admission *admission)
{
    return admission->gate || admission->policy == CLUSTER_BUSY;
}

/* Most samples are idle, and a stretch of them is added as one. */
static void add_interval(struct admission *admission, size_t ost, double until_s, double bytes)
{
    if (until_s > admission->added_s[ost])
        histogram_add(admission->histograms[ost], admission->added_s[ost], until_s, 0, bytes);
    admission->added_s[ost] = until_s;
}

void admission_sample(struct admission *admission, double start_s, double end_s,
                      const double *bytes)
{
    if (!admission_reads_load(admission))
        return;
    for (size_t i = 0; i < admission->view.count; i++) {
        if (admission->sampled_s == 0)
            admission->added_s[i] = start_s;
        if (bytes[i] == 0)
            continue;
        add_interval(admission, i, start_s, 0);
        add_interval(admission, i, end_s, bytes[i]);
    }
    admission->sampled_s = end_s;
}

/* The table is summed up only when somebody looks, which gives the same as doing it always. */
static void publish(struct admission *admission)
{
    if (admission->published_s == admission->sampled_s)
        return;
    admission->published_s = admission->sampled_s;
    for (size_t i = 0; i < admission->view.count; i++) {
        add_interval(admission, i, admission->sampled_s, 0);
        histogram_summarize(admission->histograms[i], admission->sampled_s,
                            &admission->view.osts[i]);
    }
    if (admission->gate)
        gate_set_load(admission->gate, &admission->view, NULL);
}

void admission_review(struct admission *admission, double now_s)
{
    if (!admission->gate)
        return;
    if (admission->waiting > 0)
        publish(admission);
    gate_review(admission->gate, now_s);
}

static struct gate_job describe(const struct admission *admission, size_t index)
{
    const struct cluster_job *job = &admission->workload->jobs[index];

    return (struct gate_job){.id = job->id,
                             .group_id = job->group_id ? job->group_id : job->id,
                             .pattern = job->known,
                             .limit_s = job->limit_s,
                             .nodes = job->nodes,
                             .qos = job->qos,
                             .partition = job->partition,
                             .account = job->account,
                             .reservation = job->reservation,
                             .drained = admission->jobs[index].drained};
}

static bool gate_admits(struct admission *admission, size_t index, double now_s, int *cause)
{
    struct gate_job job = describe(admission, index);
    struct decision decision;

    publish(admission);
    gate_ask(admission->gate, &job, now_s, &decision);
    gate_note(admission->gate, &job, now_s, &decision);
    *cause = decision.cause;
    return !decision_blocks_start(&decision);
}

static double filesystem_load(struct admission *admission, int index)
{
    const struct cluster_filesystem *filesystems = admission->workload->filesystems;
    const struct load_ost *osts = admission->view.osts;
    double bytes_per_s = 0;

    publish(admission);
    for (int i = 0; i < index; i++)
        osts += filesystems[i].osts;
    for (int i = 0; i < filesystems[index].osts; i++)
        bytes_per_s += osts[i].mean_bytes_per_s;
    return bytes_per_s / filesystems[index].osts / filesystems[index].ost_bytes_per_s;
}

/* A baseline has the maximum delay, and nothing else of the gate. */
static bool baseline_admits(struct admission *admission, size_t job, double now_s)
{
    int filesystem =
        cluster_filesystem_of(admission->workload, admission->workload->jobs[job].known);
    double first_s = admission->jobs[job].first_refused_s;

    if (admission->policy == CLUSTER_NONE || filesystem < 0 ||
        (first_s > 0 && now_s - first_s >= admission->control->settings.policy.max_delay_s))
        return true;
    if (admission->policy == CLUSTER_LICENCES)
        return admission->running[filesystem] < admission->setting;
    return filesystem_load(admission, filesystem) <= admission->setting;
}

bool admission_admits(struct admission *admission, size_t job, double now_s, int *cause)
{
    struct job_admission *state = &admission->jobs[job];

    *cause = CAUSE_BUSY;
    if (!admission->workload->jobs[job].known ||
        (admission->gate ? gate_admits(admission, job, now_s, cause)
                         : baseline_admits(admission, job, now_s)))
        return true;
    if (state->first_refused_s == 0) {
        state->first_refused_s = now_s;
        admission->waiting++;
    }
    return false;
}

void admission_reserved(struct admission *admission, size_t job, double start_s, double now_s)
{
    struct gate_job wide = describe(admission, job);

    if (!admission->gate || !wide.pattern ||
        wide.nodes <= admission->control->settings.policy.wide_share * admission->workload->nodes)
        return;
    admission->jobs[job].drained = true;
    gate_expect(admission->gate, &wide, start_s, now_s);
}

static void count_running(struct admission *admission, size_t job, int change)
{
    int filesystem =
        cluster_filesystem_of(admission->workload, admission->workload->jobs[job].known);

    if (filesystem >= 0)
        admission->running[filesystem] += change;
}

void admission_started(struct admission *admission, size_t job, double now_s, bool more_pending)
{
    struct gate_job started = describe(admission, job);

    count_running(admission, job, 1);
    admission->waiting -= admission->jobs[job].first_refused_s > 0;
    if (admission->gate && started.pattern)
        gate_started(admission->gate, &started, now_s, more_pending);
}

void admission_ended(struct admission *admission, size_t job, double now_s)
{
    count_running(admission, job, -1);
    if (admission->gate)
        gate_ended(admission->gate, admission->workload->jobs[job].id, now_s);
}
