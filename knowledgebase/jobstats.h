/* What Lustre's job_stats say that each job moved, through expiry and restarts of their entries. */
#pragma once

#include <stdbool.h>

#include "knowledgebase/traffic.h"

/* What one Lustre job id did on one target. Left out are an OST's intervals without bytes, and an
 * MDT's with neither bytes nor operations. */
struct job_interval {
    const char *target;
    const char *filesystem;
    bool of_mdt;
    const char *jobid; /* Lustre's: users' text. One job may have many, as with %H */
    uint32_t job;      /* JobIDRaw, by history.jobid_pattern; 0 if the id names no job */
    /* As narrow as the entry's own times allow, and at most from one reading to the next. */
    int64_t start_ms;
    int64_t end_ms;
    bool open_start; /* the bytes were there at the first reading; start_ms is just end_ms */
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t metadata_ops; /* 0 on an OST */
    /* Requests by kind. All 0 in history from before they were stored. */
    uint64_t operations[OPERATION_COUNT];
};

/* Whether an entry was dropped and made again between two readings, so that all of `now` is new.
 * `census_ms` is the time of the target's last census before `now`, or 0. */
bool job_sample_restarted(const struct job_sample *before, const struct job_sample *now,
                          int64_t census_ms);

typedef int kb_job_interval_fn(void *arg, const struct job_interval *interval, struct error *err);

/* Visits the OSTs' intervals that touch the filter's range: target by target, and those of one id
 * on one target in order of time. It decodes every job's readings in the range, so one call for
 * many runs is much cheaper than one for each. */
int kb_job_traffic_each(struct kb *kb, const struct kb_traffic_filter *filter,
                        kb_job_interval_fn *visit, void *arg, struct error *err);

/* The same for the MDTs; and for the OSTs and then the MDTs. */
int kb_job_metadata_each(struct kb *kb, const struct kb_traffic_filter *filter,
                         kb_job_interval_fn *visit, void *arg, struct error *err);
int kb_job_stats_each(struct kb *kb, const struct kb_traffic_filter *filter,
                      kb_job_interval_fn *visit, void *arg, struct error *err);

/* A time in which job_stats were read with no gap over history.max_gap. */
struct job_stats_span {
    int64_t first_ms;
    int64_t last_ms;
};

/* When any OST of `filesystem` (NULL: any) had its job_stats read, in order. Only within these
 * does a job without intervals mean a job without I/O, and only if clients name their jobs, as
 * kb_job_share tells. Free *spans. */
int kb_job_stats_spans(struct kb *kb, const char *filesystem, struct job_stats_span **spans,
                       size_t *count, struct error *err);

/* The same for its MDTs. */
int kb_job_metadata_spans(struct kb *kb, const char *filesystem, struct job_stats_span **spans,
                          size_t *count, struct error *err);

/* Bytes read and written on OSTs. An interval that is partly in the range counts in proportion. */
struct job_share {
    double ost_bytes;      /* by the OSTs' own counters; 0 if none are stored */
    double job_bytes;      /* under ids that name a job */
    double nameless_bytes; /* under other ids */
    /* What no job explains: nameless bytes, and requests that carried no id. */
    double unattributed_bytes;
};

int kb_job_share(struct kb *kb, const struct kb_traffic_filter *filter, struct job_share *share,
                 struct error *err);
