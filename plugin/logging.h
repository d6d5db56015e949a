/* Lines for slurmctld's log. Each starts with "iogate: " and is escaped. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "common/log_limit.h"

void logging_info(const char *format, ...) PRINTF_LIKE(1, 2);

/* One condition that may last, such as missing data. Starts as {0}; one thread at a time. */
struct logging_alarm {
    uint64_t cause_hash; /* of the cause last logged; 0 while all is well */
    struct log_limit limit;
};

/* Call as often as you like, with "" while all is well. Logs "EFFECT: CAUSE" when the cause is
 * new, repeats it rarely, and logs its end. */
void logging_alarm(struct logging_alarm *alarm, const char *effect, const char *cause);
