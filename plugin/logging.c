/* Lines for slurmctld's log. */
#include "plugin/logging.h"

#include <stdarg.h>
#include <stdio.h>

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

    if ((hash == 0 && alarm->cause_hash == 0) || !log_limit_allows(&alarm->limit, quiet_s))
        return;
    alarm->cause_hash = hash;
    if (*cause)
        log_var(LOG_LEVEL_ERROR, "iogate: %s: %s", effect, TEXT_ESCAPED(cause));
    else
        logging_info("no longer %s", effect);
}
