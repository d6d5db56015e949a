/* Diagnostics of the programs, one escaped line each on standard error. Not for the plugins. */
#pragma once

#include "common/error.h"
#include "common/log_limit.h"

void diag_error(const char *format, ...) PRINTF_LIKE(1, 2);
void diag_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void diag_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* A warning at most once a minute, which then says how many were suppressed. */
void diag_limited(struct log_limit *limit, const char *format, ...) PRINTF_LIKE(2, 3);
