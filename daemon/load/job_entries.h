/* The last reading of every entry of job_stats, and its rates since the one before. Times are by
 * the steady clock, unless they are a sample's milliseconds. */
#pragma once

#include "common/clock.h"
#include "common/diag.h"
#include "common/records.h"
#include "loadtable/view.h"

/* Users choose Lustre's job ids, so their number needs a limit. */
#define JOB_ENTRIES_MAX_IDS 500000
#define JOB_ENTRIES_MAX 4000000
#define DATA_OPERATIONS 2 /* enum operation starts with these */

struct entry_target {
    struct target_name name;
    bool of_mdt;
    int64_t newest_ms, previous_ms; /* its last two readings */
    int64_t census_ms;              /* the last that had all of its entries */
    double newest_s;
    double since_s;   /* the start of its readings without a gap */
    double named_s;   /* when it last had an id that names a job */
    uint64_t counted; /* for the caller, to count targets once */
};

/* Only differences are used, so the count may wrap. */
struct entry_counter {
    uint32_t count;
    float per_s;
};

/* One Lustre id on one target. There may be millions, so an OST's has no room for metadata. */
struct id_entry {
    struct entry_target *target;
    int64_t time_ms, active_ms, made_ms;
    uint64_t read_bytes, write_bytes, requests;
    float read_bytes_per_s, write_bytes_per_s;
    struct entry_counter data[DATA_OPERATIONS];
    struct entry_counter *metadata; /* the other operations; NULL on an OST */
};

/* A sum whose parts decay by e in LOAD_JOB_DECAY_S. */
struct decayed_sum {
    double sum;
    double as_of_s;
};

/* One Lustre id on one file system. */
struct lustre_id {
    uint32_t job; /* 0 if it names none */
    const char *filesystem;
    double first_s; /* the start of its first interval with I/O; INFINITY before */
    struct decayed_sum bytes, metadata_ops;
    struct id_entry *entries;
    size_t count, capacity;
    char text[];
};

/* Zero at first. */
struct job_entries {
    struct entry_target **targets; /* sorted by name */
    size_t target_count, target_capacity;
    struct lustre_id **ids; /* in the order of the view's rows, to which they add up */
    size_t id_count, id_capacity;
    size_t entry_count;
    struct log_limit no_room;
};

void job_entries_add(struct job_entries *entries, const struct history_settings *history,
                     const struct job_sample *sample, struct clock_pair now);
void job_entries_census(struct job_entries *entries, const struct history_settings *history,
                        const struct job_census *census, struct clock_pair now);

/* Whether the entry's rates are those of its target's newest interval. */
bool job_entries_is_current(const struct id_entry *entry);

/* Forgets the entries that no later reading can follow on from, and ids without entries. */
void job_entries_expire(struct job_entries *entries, double max_gap_s, double steady_s);

void job_entries_release(struct job_entries *entries);
