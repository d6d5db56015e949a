/* The miner: history in, applications out. */
#pragma once

#include <stddef.h>

#include "knowledgebase/apps.h"

struct miner_method;

/* NULL asks for the default. An unknown name gives NULL, and `err` lists the known ones. */
const struct miner_method *miner_method_find(const char *name, struct error *err);
const char *miner_method_name(const struct miner_method *method);

struct miner_result {
    struct application *apps; /* sorted by key; release with free() */
    size_t count;
    size_t jobs;
    size_t uncovered_apps; /* those with no run that the traffic covers */
};

/* Changes nothing in `kb`. Fails, saying what to do, when there are no jobs, no traffic, or no run
 * that the traffic covers. */
int miner_mine(struct kb *kb, const struct settings *settings, const struct miner_method *method,
               struct miner_result *result, struct error *err);

/* Replaces the snapshot in `state_dir` with the validated patterns. */
int miner_publish(const struct miner_result *result, const char *state_dir, double mined_s,
                  struct error *err);
