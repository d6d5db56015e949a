/* The stored runs. */
#pragma once

#include "common/records.h"
#include "knowledgebase/kb.h"

struct kb_job_filter {
    int64_t from_s; /* runs that overlap [from_s, to_s); 0 leaves that end open */
    int64_t to_s;
    bool with_running;
    const char *user; /* these two: NULL for any */
    const char *id;   /* id or label */
};

typedef int kb_job_fn(void *arg, const struct job_record *job, struct error *err);

/* Visits runs in order of start, then id. */
int kb_jobs_each(struct kb *kb, const struct kb_job_filter *filter, kb_job_fn *visit, void *arg,
                 struct error *err);
