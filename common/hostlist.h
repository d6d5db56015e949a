/* Slurm's lists of hosts, such as `login1,r[1-2]n[01-16,20]`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if the text is no such list, or names more than INT32_MAX hosts. */
bool hostlist_count(const char *text, uint32_t *count);
