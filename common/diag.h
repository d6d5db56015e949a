/* Diagnostics of the programs, one escaped line each on standard error. Not for the plugins. */
#pragma once

#include "common/error.h"

void diag_error(const char *format, ...) PRINTF_LIKE(1, 2);
void diag_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void diag_note(const char *format, ...) PRINTF_LIKE(1, 2);
