/* What the readers produce, whatever the format. Strings live only during the callback. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "common/operations.h"

/* Anything earlier (March 1973) counts from boot, or is a spreadsheet's day number. */
#define TIMESTAMP_MIN_MS INT64_C(100000000000)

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

/* The bytes that Slurm counted for one step of a run in the same input. No string is NULL. */
struct step_record {
    const char *cluster;
    const char *id;   /* its job's */
    const char *step; /* "batch", "0"; empty for the whole job */
    int64_t start_s;  /* 0 if unknown */
    double read_bytes;
    double write_bytes;
};

/* Stored: do not renumber. */
enum counter_kind {
    COUNTER_BYTES,    /* that an OST has read and written */
    COUNTER_SERVICE,  /* an OST's reads and writes, and the time that they took */
    COUNTER_METADATA, /* an MDT's operations, and the time that they took, or 0 if unknown */
    COUNTER_SPACE,    /* of an OST: the one kind that is not cumulative */
    COUNTER_KINDS,
};

/* One reading of a target's counters of one kind. */
struct counter_sample {
    enum counter_kind kind;
    const char *target; /* as target.h spells it */
    int64_t time_ms;    /* since the epoch; for space, 0 if the source does not say */
    union {
        uint64_t values[2];
        struct {
            uint64_t read_bytes, write_bytes;
        };
        struct {
            uint64_t requests, service_us; /* of an OST or an MDT */
        };
        struct {
            uint64_t free_bytes, total_bytes;
        };
    };
    int64_t cleared_ms; /* when the counters last started from zero; 0 if the source does not say */
};

/* One reading of an entry of job_stats: what one Lustre job id has done on one target since the
 * entry was made. Lustre drops an idle entry, so the counters may start again while the job runs.
 */
struct job_sample {
    const char *target;
    const char *jobid; /* Lustre's id with escapes decoded: any text, and perhaps no Slurm job */
    int64_t time_ms;   /* when it was read; the same for all entries of one dump of a target */
    int64_t active_ms; /* its last activity, by the server's clock, which may count from boot */
    int64_t made_ms;   /* likewise; these two and the last two are 0 when unknown */
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t requests;                    /* of every kind */
    uint64_t largest_bytes;               /* in one request */
    uint64_t operations[OPERATION_COUNT]; /* the requests by kind */
    bool of_mdt;                          /* the bytes are then those of data on the MDT */
};

/* Follows a target's job samples when they were all that it had: other entries have expired. */
struct job_census {
    const char *target;
    int64_t time_ms; /* that of its samples */
    size_t entries;
    bool of_mdt;
};

/* The whole membership of a pool, which replaces what was known of it. */
struct pool_record {
    const char *filesystem;
    const char *name; /* without the file system */
    const char *const *targets;
    size_t count;
};

/* One timed burst of `iogate probe`. */
struct probe_sample {
    const char *target;
    double time_s; /* of its start */
    uint32_t task; /* of srun's, which all burst at once; else 0 */
    bool read;
    uint64_t bytes;       /* of each writer or reader */
    uint32_t concurrency; /* how many of them there were */
    bool shared;          /* they used one file, rather than one each */
    double seconds;       /* until the last had finished; for writes, with fsync */
};

/* When a target's server booted, judging by when a file of times since then was last written. */
struct boot_guess {
    const char *target;
    int64_t boot_ms;
    int64_t first_ms; /* since boot: the target's first and last record in the file */
    int64_t last_ms;
};

struct darshan_log;

/* Where records go. A NULL callback ignores that kind. A callback that fails stops the reader,
 * which puts the file and line in front of its message. */
struct record_sink {
    void *arg;
    int (*job)(void *arg, const struct job_record *job, struct error *err);
    int (*step)(void *arg, const struct step_record *step, struct error *err);
    int (*counters)(void *arg, const struct counter_sample *sample, struct error *err);
    int (*job_counters)(void *arg, const struct job_sample *sample, struct error *err);
    int (*job_census)(void *arg, const struct job_census *census, struct error *err);
    int (*pool)(void *arg, const struct pool_record *pool, struct error *err);
    int (*probe)(void *arg, const struct probe_sample *sample, struct error *err);
    int (*darshan)(void *arg, const struct darshan_log *log, struct error *err);
};
