/* `iogate why` for someone who does not keep the state folder, such as a user on a login node. */
#pragma once

#include "cli/gate/jobid.h"

/* True for root, the folder's owner and its group, on a host that has the folder. */
bool why_sees_state(const char *state_dir);

/* Shows what squeue tells the caller of the job, and so nothing that Slurm would hide from them.
 * Returns the exit code. */
int why_ask_slurm(const struct cli *cli, const char *text, const struct jobid *job);
