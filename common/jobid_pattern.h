/* Finds Slurm's job id in the id that Lustre's clients make from their jobid_name. */
#pragma once

#include <stdint.h>

#include "common/error.h"

/* `patterns` holds jobid_name templates, such as "%j:%u:%H", separated by blanks. */
int jobid_pattern_check(const char *patterns, struct error *err);

/* The JobIDRaw in `id`, or 0 if it names no job. A bare number always does. */
uint32_t jobid_pattern_job(const char *patterns, const char *id);
