/* One timed burst of real writes or reads (Xie et al. 2012, III). */
#pragma once

#include "common/records.h"

#define BURST_MAX_CONCURRENCY 64

/* Runs the burst that `sample` describes, one thread for each of `files` or all on the first, and
 * fills in its time and duration. A write ends with fsync. A read finds what the write before it
 * left, and drops that from this host's cache first. */
int burst_run(struct probe_sample *sample, const int *files, struct error *err);
