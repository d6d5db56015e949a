/* Asks Slurm's accounting for its jobs, by running sacct. */
#pragma once

#include "readers/reader.h"

/* Delivers every user's jobs that ran, or were waiting, between the two times. Sets
 * SLURM_TIME_FORMAT in the environment, so call it from the only thread. */
int sacct_run(int64_t from_s, int64_t to_s, const struct record_sink *sink,
              struct reader_report *report, struct error *err);
