/* Rate-limited warnings about a trouble that keeps coming back. */
#pragma once

#include "common/error.h"

/* One kind of trouble. Zero at first; its owner serializes the calls. */
struct log_limit {
    double next_s; /* quiet until then, by clock_steady_s */
    unsigned long withheld;
};

/* Logs at most once a minute, and then says how many lines were left out. */
void log_limited(struct log_limit *complaint, const char *format, ...) PRINTF_LIKE(2, 3);
