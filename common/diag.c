/* Diagnostics of the programs. */
#include "common/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/text.h"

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
