/* Diagnostics of the programs. */
#include "common/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/text.h"

#define LIMIT_INTERVAL_S 60

PRINTF_LIKE(2, 0) static void emit(const char *level, const char *format, va_list args)
{
    char line[2048];

    vsnprintf(line, sizeof line, format, args);
    fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, level,
            text_escape((char[4 *sizeof line]){0}, 4 * sizeof line, line));
}

void diag_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    emit("", format, args);
    va_end(args);
}

void diag_warning(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    emit("warning: ", format, args);
    va_end(args);
}

void diag_note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    emit("", format, args);
    va_end(args);
}

void diag_limited(struct log_limit *limit, const char *format, ...)
{
    unsigned long suppressed = limit->suppressed;
    char line[1536];
    va_list args;

    if (!log_limit_allows(limit, LIMIT_INTERVAL_S))
        return;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (suppressed)
        text_append(line, sizeof line, " (and %lu more since the last such line)", suppressed);
    diag_warning("%s", line);
}
