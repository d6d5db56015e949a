/* The jobs of heavy applications that ran beside a job. */
#pragma once

#include "knowledgebase/kb.h"
#include "statefiles/pattern.h"

#define NEIGHBOURS_MAX 5

struct concurrent_job {
    char label[48];
    struct pattern pattern;
    double bytes; /* that its pattern comes to in the shared time */
};

struct neighbours {
    struct concurrent_job heaviest[NEIGHBOURS_MAX]; /* in that order */
    size_t count;
};

/* Leaves out job `id` itself. An empty `filesystem` stands for any. */
int neighbours_find(struct neighbours *neighbours, struct kb *kb, const char *state_dir,
                    const char *id, const char *filesystem, double from_s, double to_s,
                    struct error *err);
