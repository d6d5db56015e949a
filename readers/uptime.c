/* Places samples whose clock counts from boot. */
#include "readers/uptime.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/target.h"
#include "common/text.h"

/* A date is cut to the second and is taken a moment before its dump. While it agrees this well
 * with the server's own clock, that clock gives the better intervals. */
#define AGREEMENT_MS 5000

struct uptime {
    char target[TARGET_NAME_SIZE];
    int64_t boot_ms;
    int64_t date_ms; /* these two: at the last sample */
    int64_t uptime_ms;
};

static struct uptime *find(struct uptimes *uptimes, const char *target, struct error *err)
{
    /* Dumps list their targets in one order, so the next one is mostly right. */
    for (size_t i = 0; i < uptimes->count; i++) {
        uptimes->last = (uptimes->last + 1) % uptimes->count;
        if (strcmp(uptimes->targets[uptimes->last].target, target) == 0)
            return &uptimes->targets[uptimes->last];
    }
    if (uptimes->count == UPTIME_TARGETS_MAX) {
        error_format(err, "more than the limit of %d targets", UPTIME_TARGETS_MAX);
        return NULL;
    }
    if (ARRAY_RESERVE(uptimes->targets, uptimes->capacity, uptimes->count + 1) < 0) {
        error_format(err, "out of memory");
        return NULL;
    }
    uptimes->last = uptimes->count++;
    TEXT_COPY(uptimes->targets[uptimes->last].target, target);
    return &uptimes->targets[uptimes->last];
}

int uptimes_place(struct uptimes *uptimes, const char *target, int64_t date_ms, int64_t *time_ms,
                  struct error *err)
{
    struct uptime *known = find(uptimes, target, err);

    if (!known)
        return -1;
    if (date_ms == known->date_ms && *time_ms < known->uptime_ms)
        return error_set(err,
                         "the clock of %s went back, as after a reboot: put a line from "
                         "`date +%%s` before this dump",
                         target);
    if (date_ms != known->date_ms && llabs(known->boot_ms + *time_ms - date_ms) > AGREEMENT_MS)
        known->boot_ms = date_ms - *time_ms;
    known->date_ms = date_ms;
    known->uptime_ms = *time_ms;
    *time_ms += known->boot_ms;
    return 0;
}

void uptimes_release(struct uptimes *uptimes)
{
    free(uptimes->targets);
}
