/* Slurm's headers, and everything about them that differs between Slurm's versions. */
#pragma once

#include "config.h"

#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

#define COMPAT_RELEASE \
    (SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) * 100 + SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER))

/* Whatever a release changes in a function that the plugins call or provide stops the build, not
 * the controller. */
#if COMPAT_RELEASE < 2205 || COMPAT_RELEASE > 2605
#error "the plugins are for Slurm 22.05 to 26.05: add this release to this header"
#endif
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"

#include "src/common/assoc_mgr.h"
#include "src/common/bitstring.h"
#include "src/common/hostlist.h"
#include "src/common/job_resources.h"
#include "src/common/list.h"
#include "src/common/log.h"
#include "src/common/read_config.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/node_scheduler.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"

#if COMPAT_RELEASE >= 2302
#include "src/common/job_features.h"
#include "src/interfaces/burst_buffer.h"
#include "src/interfaces/job_submit.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/interfaces/site_factor.h"
#else
#include "src/common/select.h"
#include "src/common/site_factor.h"
#include "src/slurmctld/burst_buffer.h"
#include "src/slurmctld/preempt.h"
#endif

#define PLUGIN_EXPORT __attribute__((visibility("default")))

/* Slurm calls an entry point through a pointer, unchecked. Most have the type of the function that
 * wraps them, which its headers do declare. */
#define COMPAT_CHECK(ours, slurms)                                                     \
    _Static_assert(__builtin_types_compatible_p(__typeof__(ours), __typeof__(slurms)), \
                   "this Slurm has changed " #ours)

#if COMPAT_RELEASE >= 2411
typedef list_t *compat_list;
#else
typedef List compat_list;
#endif

/* What reservations keep from a job. Starts as {0}. */
#if COMPAT_RELEASE >= 2311
typedef resv_exc_t compat_cores;
#else
typedef bitstr_t *compat_cores;
#endif

/* The parameters of the entry points whose signatures change. */
#if COMPAT_RELEASE >= 2302
#define COMPAT_FEATURE_ONE_OF FEATURE_OP_MOR
#define COMPAT_STATUS_PARAMETERS uint32_t argc, char **argv, uint32_t uid, uint32_t gid
#define COMPAT_SCRIPT_PARAMETERS \
    char *function, uint32_t job_id, uint32_t argc, char **argv, job_info_msg_t *job, char **reply
#define COMPAT_MODIFY_PARAMETERS \
    job_desc_msg_t *request, job_record_t *job, uint32_t submit_uid, char **message
#define COMPAT_CHECK_JOB_SUBMIT COMPAT_CHECK(job_modify, job_submit_g_modify)
#else
#define COMPAT_FEATURE_ONE_OF FEATURE_OP_XOR
#define COMPAT_STATUS_PARAMETERS uint32_t argc, char **argv
#define COMPAT_SCRIPT_PARAMETERS \
    char *function, uint32_t job_id, uint32_t argc, char **argv, char **reply
#define COMPAT_MODIFY_PARAMETERS job_desc_msg_t *request, job_record_t *job, uint32_t submit_uid
#define COMPAT_CHECK_JOB_SUBMIT _Static_assert(true, "")
#endif

/* True when slurmctld only checks its configuration, perhaps beside a live controller. */
static inline bool compat_is_dry_run(void)
{
#if COMPAT_RELEASE >= 2311
    return false;
#else
    return test_config;
#endif
}

/* A system call. The answer must not be kept, since from 26.05 Slurm can reuse its threads. */
static inline bool compat_in_backfill(void)
{
    char name[16] = "";

    prctl(PR_GET_NAME, name);
    return strcmp(name, "bckfl") == 0;
}

/* The nodes that reservations leave to the job if it starts now; NULL if it may not. */
static inline bitstr_t *compat_unreserved_nodes(job_record_t *job, compat_cores *reserved)
{
    time_t start = time(NULL);
    bitstr_t *nodes = NULL;
    bool overlap = false;

    if (job_test_resv(job, &start, false, &nodes, reserved, &overlap, false) != SLURM_SUCCESS)
        FREE_NULL_BITMAP(nodes);
    return nodes;
}

static inline void compat_cores_free(compat_cores *cores)
{
#if COMPAT_RELEASE >= 2311
    reservation_delete_resv_exc_parts(cores);
#else
    FREE_NULL_BITMAP(*cores);
#endif
}

struct compat_node_counts {
    uint32_t least;
    uint32_t wanted;
    uint32_t most;
};

/* Has the select plugin place the job, and narrows `nodes` to its choice. */
static inline bool compat_will_run(job_record_t *job, bitstr_t *nodes,
                                   const struct compat_node_counts *counts, compat_list preemptees,
                                   compat_cores *reserved)
{
#if COMPAT_RELEASE >= 2411
    /* If preemption does not make room, cons_tres ignores TEST_NOW_ONLY and simulates the ends of
     * other jobs, for up to 2 s. It passes over those that end after this time: all of them. */
    will_run_data_t window = {.end = 1};

    return select_g_job_test(job, nodes, counts->least, counts->most, counts->wanted,
                             SELECT_MODE_WILL_RUN, preemptees, NULL, reserved,
                             &window) == SLURM_SUCCESS;
#elif COMPAT_RELEASE >= 2311
    return select_g_job_test(job, nodes, counts->least, counts->most, counts->wanted,
                             SELECT_MODE_WILL_RUN, preemptees, NULL, reserved) == SLURM_SUCCESS;
#else
    return select_g_job_test(job, nodes, counts->least, counts->most, counts->wanted,
                             SELECT_MODE_WILL_RUN, preemptees, NULL, *reserved) == SLURM_SUCCESS;
#endif
}

/* Gives the array's task array_task_id a record of its own. */
static inline void compat_split_task(job_record_t *array)
{
#if COMPAT_RELEASE >= 2411
    job_array_post_sched(array, true);
#else
    job_array_post_sched(array);
#endif
}
