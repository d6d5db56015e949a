/* What the readers produce, whatever the format. Strings live only during the callback. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/error.h"

/* A run that started. It is identified by cluster, id and start. No string is NULL. */
struct job_record {
    const char *cluster;
    const char *id;    /* JobIDRaw where the log has it, else JobID */
    const char *label; /* as users know it: 123, 123_4 or 123+1 */
    const char *user;
    const char *name;
    const char *account;
    const char *partition;
    const char *qos;
    const char *reservation;
    const char *state; /* one word: COMPLETED, CANCELLED, RUNNING... */
    uint32_t nodes;
    int64_t submit_s; /* this, eligible_s and limit_s are 0 when unknown */
    int64_t eligible_s;
    int64_t start_s;
    int64_t end_s; /* 0 while it runs */
    int64_t limit_s;
};

/* One reading of a target's cumulative counters. */
struct counter_sample {
    const char *target; /* as target_parse spells it */
    int64_t time_ms;    /* since the epoch */
    uint64_t read_bytes;
    uint64_t write_bytes;
    int64_t cleared_ms; /* when the counters last started from zero; 0 if the source does not say */
};

/* Where records go. A NULL callback ignores that kind. A callback that fails stops the reader,
 * which puts the file and line in front of its message. */
struct record_sink {
    void *arg;
    int (*job)(void *arg, const struct job_record *job, struct error *err);
    int (*counters)(void *arg, const struct counter_sample *sample, struct error *err);
};
