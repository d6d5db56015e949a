/* What the ways of running `iogate mine` share. */
#pragma once

#include "miner/miner.h"

/* Takes the lock that mining and pruning hold, creating the state folder. Closing it unlocks. */
int mine_lock(const char *state_dir, struct error *err);

/* Stores and publishes the result, and prints its summary. */
int mine_conclude(const struct miner *miner, const char *state_dir,
                  const struct miner_result *result, double mined_s, struct error *err);
