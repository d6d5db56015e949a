/* Mining in Slurm jobs, through sbatch. */
#pragma once

#include "miner/miner.h"

struct mine_slurm_options {
    int shards;
    const char *work_dir; /* NULL: the state folder */
    const char *sbatch;   /* more options, parted by blanks; or NULL */
};

/* Stores a result. Until it has, the work folder is kept. */
typedef int mine_finish_fn(const struct miner *miner, const char *state_dir,
                           const struct miner_result *result, double mined_s, struct error *err);

/* Mines through a job array and a merge job, and waits for them. Takes up where an earlier call
 * with the same options stopped. */
int mine_slurm(const struct miner *miner, const char *state_dir,
               const struct mine_slurm_options *options, mine_finish_fn *finish, struct error *err);

/* What those jobs run: `step` is "shard" or "merge". */
int mine_slurm_step(const char *folder, const char *step, struct error *err);
