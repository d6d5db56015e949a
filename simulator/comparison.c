/* One workload under several policies. */
#include "simulator/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "simulator/workload/generate.h"
#include "simulator/workload/trace.h"

static struct workload *make_workload(const struct comparison_request *request,
                                      enum workload_part part, struct error *err)
{
    if (request->trace)
        return workload_read(request->trace, &request->scenario, request->seed, part, err);
    return workload_generate(&request->scenario, request->seed, part, err);
}

static int run_policies(const struct comparison_request *request, const struct control *control,
                        const struct workload *workload, struct cluster_summary *summaries,
                        struct error *err)
{
    struct cluster_options options = {.setting = request->setting,
                                      .control = control,
                                      .seed = request->seed,
                                      .progress = request->progress};

    for (int policy = request->first_policy; policy <= request->last_policy; policy++) {
        options.policy = policy;
        if ((request->setting > 0 ? cluster_run : cluster_run_best)(
                &workload->cluster, &options, NULL, &summaries[policy], err) < 0)
            return -1;
    }
    return 0;
}

static int compare(const struct comparison_request *request, const struct control *control,
                   struct workload *workload, struct comparison *result, struct error *err)
{
    struct workload *warm_up;

    workload->cluster.source = request->source;
    if (run_policies(request, control, workload, result->known, err) < 0)
        return -1;
    if (request->prior == PRIOR_KNOWN) {
        memcpy(result->policies, result->known, sizeof result->known);
        return 0;
    }
    workload_tell_truth(workload, false);
    if (request->prior != PRIOR_NONE &&
        (!(warm_up = make_workload(request, request->warm_up, err)) ||
         workload_learn(workload, warm_up, request->prior == PRIOR_MINED, &control->settings,
                        request->seed, &result->learning, err) < 0))
        return -1;
    return run_policies(request, control, workload, result->policies, err);
}

int comparison_run(const struct comparison_request *request, const struct settings *settings,
                   struct comparison *result, struct error *err)
{
    struct control *control = control_create();
    struct workload *workload = control ? make_workload(request, WORKLOAD_MEASURED, err) : NULL;
    int status = control ? -1 : error_no_memory(err);

    *result = (struct comparison){0};
    if (workload) {
        control->settings = *settings;
        status = compare(request, control, workload, result, err);
    }
    workload_destroy(workload);
    free(control);
    return status;
}
