/* Time zones, without touching TZ: libc knows only one zone per process, and threads share it. */
#pragma once

#include <stdint.h>

#include "common/error.h"

struct zone;

/* `name` is from the zone database, such as Europe/Berlin; NULL or "" is this host's zone. */
struct zone *zone_open(const char *name, struct error *err);
void zone_close(struct zone *zone);

/* For messages. */
const char *zone_name(const struct zone *zone);

/* The epoch times, ascending, at which the zone's clocks showed `local_s` (a date and time counted
 * as if in UTC). Returns 1; 2 in an hour that was repeated; 0 in one that was skipped. */
int zone_resolve(const struct zone *zone, int64_t local_s, int64_t epoch_s[2]);

/* Days from 1970-01-01 to a Gregorian date after it. Month 13 is January of the next year. */
int64_t zone_days(int year, int month, int day);
