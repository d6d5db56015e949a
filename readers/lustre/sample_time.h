/* Gives Lustre's records their time. Its files carry epoch time, time since boot (2.15.0 and
 * 2.15.1), or none (job_stats, space); a collector's clock, a date line or the file's own time
 * makes up for that. */
#pragma once

#include "common/target.h"
#include "readers/format.h"
#include "readers/io/names.h"

/* Records that may wait in memory for their time. */
#define SAMPLE_TIME_WAITING_MAX 400000

struct lustre_record {
    enum lustre_kind {
        LUSTRE_COUNTERS,
        LUSTRE_JOB,
        LUSTRE_CENSUS,
    } kind;
    bool is_packed;
    struct lustre_target *target;
    union { /* sample_time sets their target and time_ms */
        struct counter_sample counters;
        const struct job_sample *job;
        char *packed_job; /* in its place while it waits: the numbers, then the id */
        struct job_census census;
    };
    int64_t uptime_ms; /* while it waits */
};

/* Owns its job samples. */
struct lustre_records {
    struct lustre_record *items;
    size_t count;
    size_t capacity;
};

struct lustre_target {
    char name[TARGET_NAME_SIZE];
    bool is_mdt;
    size_t usual_counters; /* in its entry of job_stats before */
    bool counters_vary;
    int counters; /* how many its last stats had */
    /* Private: */
    int64_t stats_ms; /* its last stats and its last job_stats, by its server's clock */
    int64_t jobs_ms;
    int64_t date_ms; /* of those stats */
    int64_t boot_ms;
    int64_t first_waiting_ms; /* since boot; 0 if nothing waits */
    int64_t last_waiting_ms;
    uint64_t free_bytes;
    uint64_t total_bytes;
    bool has_space; /* that is not yet delivered */
};

struct sample_time {
    struct reading *reading;
    struct names targets;
    struct lustre_records waiting; /* for the end, which tells when their servers booted */
    size_t waiting_jobs;           /* for the end of their dumps */
    int64_t latest_ms;
};

/* One target's job_stats while they are read. Start with all but the first two zero. */
struct job_dump {
    struct lustre_target *target;
    int64_t date_ms;
    int64_t time_ms;
    size_t entries;
    struct lustre_records waiting;
};

struct sample_time sample_time_start(struct reading *reading);

/* `name` as target.h spells it. The result lasts as long as `timing`. */
struct lustre_target *sample_time_target(struct sample_time *timing, const char *name,
                                         struct error *err);

/* Below, `date_ms` is that of the last date line before the record, or 0. */

/* For counters, service times and metadata. `snapshot_ms` is the server's time, or 0. */
int sample_time_add(struct sample_time *timing, struct lustre_record record, int64_t snapshot_ms,
                    int64_t date_ms, struct error *err);

/* Space is delivered once both are known, which may come in either order. */
int sample_time_set_free(struct sample_time *timing, struct lustre_target *target, uint64_t bytes,
                         int64_t date_ms, struct error *err);
int sample_time_set_total(struct sample_time *timing, struct lustre_target *target, uint64_t bytes,
                          int64_t date_ms, struct error *err);

int sample_time_add_job(struct sample_time *timing, struct job_dump *dump,
                        const struct job_sample *sample, struct error *err);

/* `whole`: no entry was lost. Leaves the dump empty, even on failure. */
int sample_time_end_dump(struct sample_time *timing, struct job_dump *dump, bool whole,
                         struct error *err);

/* Delivers all that still waits. */
int sample_time_finish(struct sample_time *timing, struct error *err);

void sample_time_release(struct sample_time *timing);
void lustre_records_clear(struct lustre_records *records);
