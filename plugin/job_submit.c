/* job_submit/iogate: logs that a job belongs to a heavy application, when it is submitted or
 * modified. It never rejects a job, and says nothing to its owner. Its one change, when
 * enforcing, is to note the name of a heavy job that is being renamed. */
#include <pthread.h>
#include <stdlib.h>

#include "plugin/compat.h"
#include "plugin/inputs.h"
#include "plugin/jobrec.h"
#include "plugin/options.h"
#include "plugin/worker.h"
#include "statefiles/explain.h"

/* Slurm finds these by name, and fixes their parameters. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define NO_SNAPSHOT "recognising no application"

PLUGIN_EXPORT const char plugin_name[] = "iogate's recognition of I/O-heavy applications";
PLUGIN_EXPORT const char plugin_type[] = "job_submit/iogate";
PLUGIN_EXPORT const uint32_t plugin_version = SLURM_VERSION_NUMBER;

struct recogniser {
    struct worker *worker;
    struct inputs inputs;
    struct logging_alarm alarm;
    bool gate_reports; /* another plugin logs what is wrong with the files */
};

static struct recogniser *recogniser;

static void run_round(void *arg, bool last)
{
    struct recogniser *self = arg;

    if (last)
        return;
    inputs_refresh(&self->inputs, NULL, NULL);
    if (!self->gate_reports && self->inputs.mode != MODE_OFF) {
        logging_alarm(&self->alarm, NO_SNAPSHOT, self->inputs.snapshot.problem.text);
        inputs_warn(&self->inputs);
    }
}

PLUGIN_EXPORT int fini(void)
{
    if (recogniser && worker_stop(recogniser->worker)) {
        inputs_clear(&recogniser->inputs);
        free(recogniser);
    }
    recogniser = NULL;
    return SLURM_SUCCESS;
}

/* Always succeeds, since a plugin that fails to load is fatal to slurmctld. */
PLUGIN_EXPORT int init(void)
{
    struct error err = {"out of memory"};

    if (compat_is_dry_run())
        return SLURM_SUCCESS;
    recogniser = calloc(1, sizeof *recogniser);
    if (recogniser) {
        inputs_init(&recogniser->inputs);
        recogniser->inputs.skips_history = true; /* it only logs, and would hold a second copy */
        recogniser->gate_reports = xstrstr(slurm_conf.bb_type, "iogate") ||
                                   xstrstr(slurm_conf.site_factor_plugin, "iogate");
        recogniser->worker = worker_start("iogate-submit", run_round, recogniser, &err);
    }
    if (!recogniser || !recogniser->worker) {
        logging_alarm(&(struct logging_alarm){0}, NO_SNAPSHOT, err.text);
        fini();
    }
    return SLURM_SUCCESS;
}

static bool given(uint32_t count)
{
    return count != 0 && count != NO_VAL;
}

static struct node_range estimate_nodes(const job_desc_msg_t *request)
{
    return jobrec_estimate_nodes(&NODE_REQUEST(request, request->tres_per_job));
}

static void recognise(const char *subject, uint32_t uid, const struct options *options,
                      struct node_range nodes)
{
    bool found;
    struct pattern pattern;
    char description[EXPLAIN_SIZE];

    if (!recogniser)
        return;
    pthread_mutex_lock(&recogniser->inputs.mutex);
    found = recogniser->inputs.current && recogniser->inputs.mode != MODE_OFF &&
            uid_index_match(recogniser->inputs.uid_index, recogniser->inputs.current, uid,
                            options_match_job(options, nodes), &pattern);
    pthread_mutex_unlock(&recogniser->inputs.mutex);
    if (!found)
        return;
    explain_pattern(&pattern, description);
    logging_info("recognised %s as %s of %s on %s%u node%s: %s", subject, pattern.key.name,
                 pattern.key.user, nodes.least == nodes.most ? "" : "an estimated ",
                 pattern.key.nodes, pattern.key.nodes == 1 ? "" : "s", description);
}

PLUGIN_EXPORT int job_submit(job_desc_msg_t *request, uint32_t submit_uid, char **message)
{
    struct options options = options_of_request(request);

    recognise("a submission", request->user_id, &options, estimate_nodes(request));
    return SLURM_SUCCESS;
}

static void keep_name(job_record_t *job)
{
    if (!recogniser)
        return;
    pthread_mutex_lock(&recogniser->inputs.mutex);
    if (recogniser->inputs.mode == MODE_ENFORCE)
        options_keep_name(recogniser->inputs.uid_index, job);
    pthread_mutex_unlock(&recogniser->inputs.mutex);
}

PLUGIN_EXPORT int job_modify(COMPAT_MODIFY_PARAMETERS)
{
    bool resized = given(request->min_nodes) || given(request->num_tasks);
    struct options options;
    char subject[48];

    if (!request->name && !resized)
        return SLURM_SUCCESS;
    if (request->name)
        keep_name(job);
    options = options_of_job(job);
    options.name = request->name ? request->name : job->name;
    snprintf(subject, sizeof subject, "the change to JobId=%u", job->job_id);
    recognise(subject, job->user_id, &options,
              resized ? estimate_nodes(request) : jobrec_requested_nodes(job));
    return SLURM_SUCCESS;
}

COMPAT_CHECK_JOB_SUBMIT;
