/* Rate-limited warnings. */
#include "daemon/log_limit.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"

#define QUIET_S 60

void log_limited(struct log_limit *complaint, const char *format, ...)
{
    double steady_s = clock_steady_s();
    char line[1536];
    va_list args;

    if (steady_s < complaint->next_s) {
        complaint->withheld++;
        return;
    }
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (complaint->withheld)
        text_append(line, sizeof line, " (and %lu more since the last such line)",
                    complaint->withheld);
    diag_warning("%s", line);
    *complaint = (struct log_limit){.next_s = steady_s + QUIET_S};
}
