/* A job sample in few bytes, for the places where a million of them may wait. */
#pragma once

#include "common/records.h"

#define JOB_SAMPLE_PACKED_MAX (sizeof(struct job_sample) + sizeof(uint32_t))

/* Writes its numbers, but not its strings, and returns their size. */
size_t job_sample_pack(const struct job_sample *sample, char packed[JOB_SAMPLE_PACKED_MAX]);

/* Returns the same size. Leaves the strings NULL. */
size_t job_sample_unpack(struct job_sample *sample, const char *packed);
