/* One mining, spread over hosts that share a work folder. The folder holds a frozen copy of the
 * knowledge base, the settings and the plan. Each shard adds a file of its own, and the merge adds
 * the result. Every file appears whole or not at all, and none is ever changed. */
#pragma once

#include "common/state.h"
#include "miner/miner.h"

#define SHARDS_MAX 1000 /* Slurm's default MaxArraySize allows no more */

struct shards_plan {
    char method[32];
    int count;
    bool infer_only;
    uint64_t settings_hash;
    double frozen_s;
};

/* The plan for mining as `miner` says, now. */
struct shards_plan shards_plan(const struct miner *miner, int count, double now_s);

/* Whether the two would mine in the same way, whenever they were made. */
bool shards_plans_agree(const struct shards_plan *a, const struct shards_plan *b);

/* On the host of the knowledge base: fills a new work folder. The plan is written last. */
int shards_create(const struct miner *miner, const struct shards_plan *plan, const char *folder,
                  struct error *err);

int shards_read_plan(const char *folder, struct shards_plan *plan, struct error *err);

/* These two run anywhere. The merge fails unless every shard is done, and removes the file of one
 * that is damaged, so that it is run again. */
int shards_run(const char *folder, int index, int threads, struct error *err);
int shards_merge(const char *folder, struct error *err);

bool shards_is_done(const char *folder, int index);
bool shards_is_merged(const char *folder);

/* On the first host again: stores the shards' work, to spare the next mining it, and reads the
 * result. Release `result`. */
int shards_collect(const struct miner *miner, const char *folder, struct miner_result *result,
                   struct error *err);

/* Removes the folder with the files in it. One that is not there is no failure. */
int shards_remove(const char *folder, struct error *err);
