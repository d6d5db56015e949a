/* Which jobs are one campaign: an array, or one user's jobs of a like name and the same size. */
#pragma once

#include <stdint.h>

/* Never 0. `array_id` is 0 for a job that is no task. Arrays of a like name are one campaign, but
 * a default name such as `wrap` joins no array to other jobs. */
uint64_t campaign_key(const char *user, const char *name, uint32_t nodes, uint32_t array_id);
