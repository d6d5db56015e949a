/* A signature, and the options that it is made with. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNATURE_MIN_RUNS 3
#define SIGNATURE_MAX_RUNS 32       /* the newest are used */
#define SIGNATURE_MAX_SECONDS 86400 /* of a longer run, the start is used */

enum signature_method {
    SIGNATURE_IOSI,   /* the thesis's steps, and bursts followed on the OSTs where they can be */
    SIGNATURE_THESIS, /* the thesis's steps alone, on summed traffic */
    SIGNATURE_DTW,    /* its baseline */
    SIGNATURE_MEDIAN, /* of the runs, second by second, with no preparation */
    SIGNATURE_METHODS,
};

/* All zero is the default. */
struct signature_options {
    enum signature_method method;
    bool reads;             /* rather than writes */
    const char *filesystem; /* NULL: the one on which the signature has most bytes */
};

struct signature {
    double *bytes_per_s; /* one for each second from the run's start; all 0 if nothing recurs */
    size_t seconds;
    double bytes;
    size_t bursts;       /* 0 for the baselines, which identify none */
    size_t runs_covered; /* by the traffic */
    size_t runs_used;
    double step_s; /* of the counters */
    bool per_ost;  /* the bursts were followed on the OSTs */
    char filesystem[48];
    /* Set by signature_check: */
    bool from_pattern; /* the runs showed too little of it, so it has the mined bursts */
    bool disagrees;    /* mining gives the application another volume, so it is probably wrong */
    double expected_bytes; /* that volume; 0 if mining found none, which may be a miss */
};
