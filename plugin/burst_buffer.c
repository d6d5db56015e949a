/* burst_buffer/iogate, the gate. It manages no storage: this is the one kind of plugin that Slurm
 * asks just before each start. */
#include "plugin/dispatch.h"

/* Slurm finds these by name, and fixes their parameters. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define STAGE_DONE 1
#define STAGE_REFUSED (-1)

PLUGIN_EXPORT const char plugin_name[] = "iogate's I/O-aware admission gate";
PLUGIN_EXPORT const char plugin_type[] = "burst_buffer/iogate";
PLUGIN_EXPORT const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* NULL except in the controller that is in charge. */
static struct dispatch *dispatch;
static bool started;
static bool request_is_immediate;

/* There is no init: slurmscriptd and a backup controller load this plugin too. Only the controller
 * in charge loads its state or starts jobs. One that steps down calls fini. */
static void start_gate(void)
{
    if (!started && !compat_is_dry_run())
        dispatch = dispatch_create();
    started = true;
}

PLUGIN_EXPORT int bb_p_load_state(bool init_config)
{
    start_gate();
    dispatch_reconcile(dispatch);
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int fini(void)
{
    dispatch_destroy(dispatch);
    dispatch = NULL;
    started = false;
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int bb_p_job_validate(job_desc_msg_t *request, uid_t submit_uid, char **message)
{
    request_is_immediate = request->immediate != 0;
    if (!request->burst_buffer || !*request->burst_buffer)
        return SLURM_SUCCESS;
    if (message) {
        xfree(*message);
        *message = xstrdup("this cluster has no burst buffer: submit the job without --bb");
    }
    return ESLURM_INVALID_BURST_BUFFER_REQUEST;
}

PLUGIN_EXPORT int bb_p_job_validate2(job_record_t *job, char **message)
{
    dispatch_submitting(dispatch, job->job_id, request_is_immediate);
    request_is_immediate = false;
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int bb_p_job_test_stage_in(job_record_t *job, bool test_only)
{
    /* From 23.11, a controller whose reconfiguration has failed loads the plugin again, and may
     * schedule before it loads any state. A mere test can come from within a walk of job_list. */
    if (!started && !test_only)
        bb_p_load_state(false);
    return dispatch_admits(dispatch, job, test_only) ? STAGE_DONE : STAGE_REFUSED;
}

PLUGIN_EXPORT time_t bb_p_job_get_est_start(job_record_t *job)
{
    return dispatch_expected_start(dispatch);
}

PLUGIN_EXPORT int bb_p_job_try_stage_in(compat_list queue)
{
    dispatch_pass_ended(dispatch);
    return SLURM_SUCCESS;
}

/* Never refuses: by now jobs have been preempted for it, and Slurm would leave it held. */
PLUGIN_EXPORT int bb_p_job_begin(job_record_t *job)
{
    dispatch_started(dispatch, job);
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int bb_p_job_revoke_alloc(job_record_t *job)
{
    dispatch_ended(dispatch, job);
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int bb_p_job_start_stage_out(job_record_t *job)
{
    dispatch_ended(dispatch, job);
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int bb_p_job_cancel(job_record_t *job)
{
    dispatch_ended(dispatch, job);
    return SLURM_SUCCESS;
}

/* The rest is what a plugin without storage has to answer. */

PLUGIN_EXPORT int bb_p_job_test_post_run(job_record_t *job)
{
    return STAGE_DONE;
}

PLUGIN_EXPORT int bb_p_job_test_stage_out(job_record_t *job)
{
    return STAGE_DONE;
}

PLUGIN_EXPORT int bb_p_reconfig(void)
{
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT uint64_t bb_p_get_system_size(void)
{
    return 0;
}

PLUGIN_EXPORT char *bb_p_get_status(COMPAT_STATUS_PARAMETERS)
{
    return xstrdup("burst_buffer/iogate manages no storage: see `iogate status`\n");
}

PLUGIN_EXPORT int bb_p_state_pack(uid_t uid, buf_t *buffer, uint16_t protocol_version)
{
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT void bb_p_job_set_tres_cnt(job_record_t *job, uint64_t *tres_counts, bool locked)
{
}

PLUGIN_EXPORT int bb_p_run_script(COMPAT_SCRIPT_PARAMETERS)
{
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT char *bb_p_build_het_job_script(char *script, uint32_t component)
{
    return xstrdup(script);
}

PLUGIN_EXPORT char *bb_p_xlate_bb_2_tres_str(char *burst_buffer)
{
    return NULL;
}

COMPAT_CHECK(bb_p_load_state, bb_g_load_state);
COMPAT_CHECK(bb_p_job_validate, bb_g_job_validate);
COMPAT_CHECK(bb_p_job_validate2, bb_g_job_validate2);
COMPAT_CHECK(bb_p_job_test_stage_in, bb_g_job_test_stage_in);
COMPAT_CHECK(bb_p_job_get_est_start, bb_g_job_get_est_start);
COMPAT_CHECK(bb_p_job_begin, bb_g_job_begin);
COMPAT_CHECK(bb_p_job_revoke_alloc, bb_g_job_revoke_alloc);
COMPAT_CHECK(bb_p_job_start_stage_out, bb_g_job_start_stage_out);
COMPAT_CHECK(bb_p_job_cancel, bb_g_job_cancel);
COMPAT_CHECK(bb_p_job_test_post_run, bb_g_job_test_post_run);
COMPAT_CHECK(bb_p_job_test_stage_out, bb_g_job_test_stage_out);
COMPAT_CHECK(bb_p_reconfig, bb_g_reconfig);
COMPAT_CHECK(bb_p_get_status, bb_g_get_status);
COMPAT_CHECK(bb_p_state_pack, bb_g_state_pack);
COMPAT_CHECK(bb_p_job_set_tres_cnt, bb_g_job_set_tres_cnt);
COMPAT_CHECK(bb_p_run_script, bb_g_run_script);
COMPAT_CHECK(bb_p_build_het_job_script, bb_g_build_het_job_script);
COMPAT_CHECK(bb_p_xlate_bb_2_tres_str, bb_g_xlate_bb_2_tres_str);
