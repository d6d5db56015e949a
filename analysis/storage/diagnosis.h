/* Why one program's I/O was slow: by its own pattern, by its neighbours, or by a slow OST. */
#pragma once

#include "knowledgebase/darshan.h"

#define DIAGNOSIS_MAX_FINDINGS 8

enum diagnosis_verdict {
    DIAGNOSIS_NOT_SLOW,
    DIAGNOSIS_OWN_PATTERN,
    DIAGNOSIS_NEIGHBOURS,
    DIAGNOSIS_BOTH,
    DIAGNOSIS_SLOW_OST,
    DIAGNOSIS_UNEXPLAINED,
};

extern const char *const diagnosis_verdict_names[];

/* Text that quotes the log as it is: whoever prints it escapes it. */
struct diagnosis_finding {
    char fact[512];
    char remedy[256]; /* may be empty */
};

/* A figure that cannot be had is NAN. */
struct diagnosis {
    enum diagnosis_verdict verdict;
    char filesystem[FILESYSTEM_NAME_SIZE];
    size_t critical_files;
    double ost_capacity_bytes_per_s; /* the mean of its OSTs */
    bool capacity_assumed;           /* for at least one of them */
    double efficiency;     /* its bandwidth over the capacity of the OSTs that it could keep busy */
    double own_share;      /* of its OSTs' traffic during its I/O: TOKIO's coverage factor */
    double neighbour_load; /* the rest of that traffic, over their capacity */
    int slow_ost;          /* the worst, or -1 */
    struct diagnosis_finding findings[DIAGNOSIS_MAX_FINDINGS];
    size_t finding_count;
};

int diagnosis_make(struct diagnosis *diagnosis, struct kb *kb, const struct settings *settings,
                   const struct darshan_summary *log, struct error *err);
