/* Each job's job_stats, summed over time and targets. */
#pragma once

#include "knowledgebase/jobstats.h"
#include "readers/io/names.h"

/* Of a job, or of an id that names none. */
struct traffic_total {
    uint32_t job;
    char jobid[64];
    int64_t start_ms;
    int64_t end_ms;
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t metadata_ops;
    uint64_t operations[OPERATION_COUNT];
    size_t targets;
    size_t last_target;
};

struct traffic_totals {
    void **rows; /* struct traffic_total, the busiest first; as many as `names` */
    struct names names;
    char target[TARGET_NAME_SIZE]; /* the one being visited, which is number `targets` */
    size_t targets;
    bool has_mdts; /* else metadata is unknown, not 0 */
};

/* Release `totals` even after a failure. */
int traffic_totals_read(struct traffic_totals *totals, struct kb *kb,
                        const struct kb_traffic_filter *filter, struct error *err);
void traffic_totals_release(struct traffic_totals *totals);
