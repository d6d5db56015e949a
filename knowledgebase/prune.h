/* Bounds the history by age. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "knowledgebase/kb.h"

struct kb_pruning {
    int64_t before_s; /* as asked for, but rounded down to a whole hour */
    int64_t jobs;
    int64_t decisions;
    int64_t traffic_bytes; /* as stored, job_stats included */
    /* Told of the work now and then, if set. */
    void (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
};

/* The time of the newest sample, job, log or probe; 0 if there is none. */
int kb_history_end_s(struct kb *kb, int64_t *end_s, struct error *err);

/* Rounds before_s, and counts what kb_prune would remove. */
int kb_prune_count(struct kb *kb, struct kb_pruning *pruning, struct error *err);

/* Removes what ended before before_s, and gives the space back to the file system. Applications and
 * overrides stay. It writes in short transactions, so recording goes on, and after an interrupt a
 * second call finishes the work. */
int kb_prune(struct kb *kb, const struct kb_pruning *pruning, struct error *err);

/* The latest before_s of any pruning; 0 if there has been none. */
int kb_pruned_before_s(struct kb *kb, int64_t *before_s, struct error *err);
