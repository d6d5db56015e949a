/* What the miner has made of single jobs' job_stats, kept so that it need not read them again. An
 * entry can always be made anew, so losing one costs only time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "knowledgebase/kb.h"
#include "statefiles/record.h"

/* A value for one hour, which changes whenever the job_stats of that hour do. */
struct job_stats_fingerprint {
    int64_t hour;
    uint64_t fingerprint;
};

/* In order, for the hours that have any. Free *fingerprints. */
int kb_job_stats_fingerprints(struct kb *kb, struct job_stats_fingerprint **fingerprints,
                              size_t *count, struct error *err);

struct jobstats_cache_key {
    int64_t from_s;
    uint32_t job_id;
    uint64_t fingerprint; /* of all that it was made from */
};

/* 1 with `object` filled in, 0 if none is kept that is sound and has this fingerprint, or -1. */
int kb_jobstats_cache_get(struct kb *kb, const struct jobstats_cache_key *key,
                          const struct field *fields, void *object, struct error *err);

struct jobstats_cache_entry {
    struct jobstats_cache_key key;
    const void *object;
};

/* Keeps each in place of that job's earlier one. */
int kb_jobstats_cache_put(struct kb *kb, const struct jobstats_cache_entry *items, size_t count,
                          const struct field *fields, struct error *err);
