/* The message that a failing function hands back to its caller. */
#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Built aside, so that an argument may be the old message. */
PRINTF_LIKE(3, 0)
static void compose(struct error *err, const char *cause, const char *format, va_list args)
{
    int saved = errno;
    struct error fresh;

    vsnprintf(fresh.text, sizeof fresh.text, format, args);

    size_t used = strlen(fresh.text);
    if (cause)
        snprintf(fresh.text + used, sizeof fresh.text - used, ": %.*s",
                 (int)(sizeof fresh.text - used), cause);
    if (err)
        *err = fresh;
    errno = saved;
}

void error_format(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, NULL, format, args);
    va_end(args);
}

void error_format_errno(struct error *err, const char *format, ...)
{
    char buffer[128];
    va_list args;

    va_start(args, format);
    compose(err, strerror_r(errno, buffer, sizeof buffer), format, args);
    va_end(args);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, err ? err->text : NULL, format, args);
    va_end(args);
}
