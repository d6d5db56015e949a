/* What the ways of running `iogate mine` share. */
#pragma once

#include "miner/miner.h"

/* Takes the lock that mining and pruning hold, creating the state folder. Closing it unlocks. */
int mine_lock(const char *state_dir, struct error *err);

/* Stores and publishes the result, and prints its summary. */
int mine_conclude(const struct miner *miner, const char *state_dir,
                  const struct miner_result *result, double mined_s, struct error *err);

struct mine_slurm_options {
    int shards;
    const char *work_dir; /* NULL: the state folder */
    const char *sbatch;   /* more options, parted by blanks; or NULL */
};

/* Mines through a job array and a merge job, and waits for them. Takes up where an earlier call
 * with the same options stopped. */
int mine_slurm(const struct miner *miner, const char *state_dir,
               const struct mine_slurm_options *options, struct error *err);

/* What those jobs run: `step` is "shard" or "merge". */
int mine_slurm_step(const char *folder, const char *step, struct error *err);
