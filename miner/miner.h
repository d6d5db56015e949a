/* The miner: history in, applications out. */
#pragma once

#include <stddef.h>

#include "miner/method.h"
#include "miner/result.h"

/* NULL asks for the default. An unknown name gives NULL, and `err` lists the known ones. */
const struct miner_method *miner_method_find(const char *name, struct error *err);
const char *miner_method_name(const struct miner_method *method);

struct miner {
    struct kb *kb;
    const struct settings *settings;
    const struct miner_method *method;
    int threads; /* 0: one for each processor */
    struct progress_callback progress;
    bool infer_only; /* leaves job_stats aside */
};

/* Stores the work on the traffic and job_stats that are new, so that neither this mining nor a
 * later one repeats it. What an interrupted call has done is not lost. */
int miner_prepare(const struct miner *miner, struct error *err);

/* Changes nothing in the knowledge base. Fails, saying what to do, when there are no jobs, no
 * traffic, or no run that the traffic covers. */
int miner_run(const struct miner *miner, struct miner_result *result, struct error *err);

/* The same on every processor, and without word of progress. */
int miner_mine(struct kb *kb, const struct settings *settings, const struct miner_method *method,
               struct miner_result *result, struct error *err);

/* The input for a method's steps that need no run log. Close it after a failure too. */
int miner_input_open(struct miner_input *input, const struct miner *miner, struct error *err);
void miner_input_close(struct miner_input *input);
