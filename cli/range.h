/* The options --from, --to and --at. */
#pragma once

#include <stdint.h>

#include "common/error.h"

/* Each is a date, a time, an age such as 5m, or NULL, which leaves its result alone. Times that
 * name no zone are this host's, as the tables print them. */
int range_parse(const char *from, const char *to, int64_t *from_ms, int64_t *to_ms,
                struct error *err);
int range_parse_at(const char *at, int64_t *at_ms, struct error *err);
