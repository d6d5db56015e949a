/* Tells the load table what the knowledge base has beyond traffic, whoever put it there: OST
 * health, pools, space, and the levels of metadata operations. */
#pragma once

#include "daemon/load/tracker.h"

/* Zero at first. */
struct kb_refresh {
    double space_epoch_s; /* when the space was last read */
    double levels_due_s;  /* by the steady clock */
};

int kb_refresh_run(struct kb_refresh *refresh, struct kb *kb, struct tracker *tracker,
                   struct clock_pair now, struct error *err);
