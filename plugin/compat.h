/* Slurm's headers, and everything about them that differs between Slurm's versions. */
#pragma once

#include "config.h"

#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"
#include "src/common/bitstring.h"
#include "src/common/job_resources.h"
#include "src/common/list.h"
#include "src/common/log.h"
#include "src/common/read_config.h"
#include "src/common/select.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/node_scheduler.h"
#include "src/slurmctld/preempt.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"

#if SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) != 22
#error "the controller plugins support Slurm 22.05: add this version's differences to this header"
#endif

#define PLUGIN_EXPORT __attribute__((visibility("default")))

typedef List compat_list;
typedef bitstr_t *compat_cores; /* those that reservations keep from a job; starts as {0} */

/* The parameters of the entry points whose signatures change. */
#define COMPAT_STATUS_PARAMETERS uint32_t argc, char **argv
#define COMPAT_SCRIPT_PARAMETERS \
    char *function, uint32_t job_id, uint32_t argc, char **argv, char **reply
#define COMPAT_MODIFY_PARAMETERS job_desc_msg_t *request, job_record_t *job, uint32_t submit_uid

/* True when slurmctld only checks its configuration, perhaps beside a live controller. */
static inline bool compat_is_dry_run(void)
{
    return test_config;
}

static inline bool compat_in_backfill(void)
{
    char name[16] = "";

    return prctl(PR_GET_NAME, name) == 0 && strcmp(name, "bckfl") == 0;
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
    FREE_NULL_BITMAP(*cores);
}

struct compat_node_counts {
    uint32_t least;
    uint32_t wanted;
    uint32_t most;
};

/* Has the select plugin place the job, and narrows `nodes` to its choice. */
static inline bool compat_will_run(job_record_t *job, bitstr_t *nodes,
                                   const struct compat_node_counts *counts, compat_list victims,
                                   compat_cores *reserved)
{
    return select_g_job_test(job, nodes, counts->least, counts->most, counts->wanted,
                             SELECT_MODE_WILL_RUN, victims, NULL, *reserved) == SLURM_SUCCESS;
}
