/* Finds Slurm's job id in the id that Lustre's clients make from their jobid_name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

/* `patterns` holds jobid_name templates, such as "%j:%u:%H", separated by blanks. */
int jobid_pattern_check(const char *patterns, struct error *err);

/* The JobIDRaw in `id`, or 0 if it names no job. A bare number always does. */
uint32_t jobid_pattern_job(const char *patterns, const char *id);

/* Whether each of a job's nodes has an id of its own. */
bool jobid_pattern_names_host(const char *patterns);

/* The ids of one job as a TBF rule matches them, such as "123:*:*". Fails where that would
 * match other jobs too, or hold a character that a shell or Lustre would interpret. */
int jobid_pattern_wildcards(const char *patterns, uint32_t job, char *ids, size_t size,
                            struct error *err);
