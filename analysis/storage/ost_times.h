/* How long one program's files took on each OST, from its Darshan log. */
#pragma once

#include "knowledgebase/darshan.h"

/* An OST is a straggler at this many times its peers' time. */
#define STRAGGLER_SLOWNESS 3.0

struct ost_time {
    int index;
    size_t files;
    double mean_s;   /* in reads and writes, for each of its files */
    double slowness; /* its typical time per byte over that of the median OST */
    bool straggles;
};

struct ost_times {
    char mount[256];       /* where most of the bytes went; empty without Lustre files */
    struct ost_time *osts; /* by index; none if the log cannot tell OSTs apart */
    size_t count;
    double median_s;
};

/* Compares like with like: the files of that mount that are about the usual size and are striped
 * over at most a quarter of the OSTs. Free times->osts. */
int ost_times_measure(struct ost_times *times, struct kb *kb, const struct darshan_summary *log,
                      struct error *err);
