/* A job id as people type it. */
#pragma once

#include <stdint.h>

#include "cli/cli.h"
#include "statefiles/control.h"

#define JOBID_MAX_RANGES 64

struct jobid {
    uint32_t id;
    struct task_range tasks[JOBID_MAX_RANGES];
    size_t range_count; /* 0: the whole job */
};

/* Takes 123, 123_4, 123_[4-9,12-20:2%3], and 123+1, which the gate knows as 123. Returns
 * CLI_PROCEED, or reports wrong usage. */
int jobid_parse(const struct cli *cli, const char *text, struct jobid *job);

bool jobid_has_task(const struct jobid *job, uint32_t task_id);
