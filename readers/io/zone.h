/* Local times into epoch times, in any zone that libc knows. */
#pragma once

#include <stdint.h>

#include "common/error.h"

struct zone;

/* Whether `name` is in the zone database, like Europe/Berlin, or is NULL or "": this host's zone.
 * Returns 0 or -1. */
int zone_check(const char *name, struct error *err);

/* The zone lasts as long as the process. The first call for a name changes TZ for a moment, so make
 * it before any thread starts. */
const struct zone *zone_open(const char *name, struct error *err);

/* For messages. */
const char *zone_name(const struct zone *zone);

/* The epoch times, ascending, at which the zone's clocks showed `local_s` (a date and time counted
 * as if in UTC). Returns 1; 2 in an hour that was repeated; 0 in one that was skipped. */
int zone_resolve(const struct zone *zone, int64_t local_s, int64_t epoch_s[2]);
