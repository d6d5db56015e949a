/* What the knowledge base holds, without reading any traffic. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "knowledgebase/kb.h"

/* A time is 0 where there is nothing to date. */
struct kb_summary {
    size_t jobs;         /* finished runs */
    int64_t first_job_s; /* their earliest start and latest end */
    int64_t last_job_s;
    size_t filesystems;
    size_t targets;
    int64_t last_sample_ms;
    int64_t future_s; /* the newest run or sample, if it is after now. Those above leave it out. */
    size_t applications;
    size_t validated_applications;
    double mined_s;
    char method[32];
    size_t decisions;
};

int kb_summary(struct kb *kb, struct kb_summary *summary, struct error *err);
