/* What has been found out about single OSTs. iogated reads these at each flush and puts them in the
 * load table, so this is how a command tells the gate of a straggler or a measured capacity. */
#pragma once

#include <stddef.h>

#include "common/target.h"
#include "knowledgebase/kb.h"

enum ost_health_kind {
    OST_HEALTH_STRAGGLER, /* the value: how many times slower than its peers it is */
    OST_HEALTH_CAPACITY,  /* the most bytes per second that a probe has got: a lower bound */
    OST_HEALTH_PEAK,      /* bytes per second that the history shows it to reach */
    OST_HEALTH_KINDS,
};

struct ost_health {
    struct target_name target;
    enum ost_health_kind kind;
    double value; /* above 0 */
    double time_s;
};

/* Stores the health records, each in place of its OST's earlier one of that kind. All or nothing.
 * With a `filesystem`, that one's other records of the kind `replaced` are withdrawn. */
int kb_ost_health_put(struct kb *kb, const struct ost_health *records, size_t count,
                      const char *filesystem, enum ost_health_kind replaced, struct error *err);

/* Sorted by target. Free *records, even after a failure. */
int kb_ost_health(struct kb *kb, struct ost_health **records, size_t *count, struct error *err);
