/* Lines for slurmctld's log. */
#include "plugin/logging.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/hash.h"
#include "common/text.h"
#include "plugin/compat.h"

#define LINE_SIZE 4096
#define ALARM_CHANGE_S 5
#define ALARM_REPEAT_S 600

void logging_info(const char *format, ...)
{
    char line[LINE_SIZE];
    char escaped[LINE_SIZE];
    va_list args;

    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    log_var(LOG_LEVEL_INFO, "iogate: %s", text_escape(escaped, sizeof escaped, line));
}

void logging_alarm(struct logging_alarm *alarm, const char *effect, const char *cause)
{
    uint64_t hash = *cause ? hash_text(HASH_START, cause) : 0;
    double quiet_s = hash == alarm->cause_hash ? ALARM_REPEAT_S : ALARM_CHANGE_S;
    double steady_s;

    if (hash == 0 && alarm->cause_hash == 0)
        return;
    steady_s = clock_steady_s();
    if (alarm->logged_s > 0 && steady_s - alarm->logged_s < quiet_s)
        return;
    *alarm = (struct logging_alarm){hash, steady_s};
    if (*cause)
        log_var(LOG_LEVEL_ERROR, "iogate: %s: %s", effect, TEXT_ESCAPED(cause));
    else
        logging_info("no longer %s", effect);
}
