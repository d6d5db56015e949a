/* Takes a wrong part out of the history. */
#pragma once

#include <stdint.h>

#include "knowledgebase/kb.h"

enum kb_part {
    KB_JOBS = 1,    /* runs */
    KB_TRAFFIC = 2, /* every counter of a target, job_stats too */
    KB_DARSHAN = 4,
    KB_PROBES = 8,
};

struct kb_removal {
    unsigned parts;
    int64_t from_ms; /* [from_ms, to_ms); 0 leaves that end open. A run or log may start or end in
                        it. */
    int64_t to_ms;
    const char *filesystem; /* these two narrow the traffic and the probes; NULL for any */
    const char *target;
    const char *job; /* an id or label, which narrows the runs and the Darshan logs */
    bool dry_run;

    /* What it finds: */
    size_t jobs, samples, logs, probes;
};

/* Writes in short transactions, so recording goes on, and after an interrupt a second call
 * finishes the work. */
int kb_remove(struct kb *kb, struct kb_removal *removal, struct error *err);
