/* Times, as logs and people write them. */
#pragma once

#include <stdbool.h>

#include "common/records.h"
#include "readers/io/zone.h"

struct timestamp {
    int count;     /* 2 in the hour that repeats when summer time ends, else 1 */
    int64_t ms[2]; /* since the epoch, ascending; equal when `count` is 1 */
};

enum date_order {
    DATE_ORDER_UNKNOWN,
    DATE_ORDER_DAY_FIRST,
    DATE_ORDER_MONTH_FIRST,
};

/* One for each input. Start with all but `zone` zero. */
struct timestamp_parser {
    const struct zone *zone;
    enum date_order order; /* as shown by an earlier date such as 28/01/2018 */
    char last_text[48];    /* consecutive rows mostly share their time */
    struct timestamp last;
    int day; /* and more of them their date: YYYYMMDD, and its start as if in UTC */
    int64_t day_s;
};

/* Takes epoch seconds, milli-, micro- or nanoseconds, and a date with a time of day and perhaps
 * an offset. The error quotes `text` and says what is wrong or ambiguous about it. */
int timestamp_parse(struct timestamp_parser *parser, const char *text, struct timestamp *time,
                    struct error *err);
