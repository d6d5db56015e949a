/* What the tracker keeps of one OST. Times are by the steady clock. */
#pragma once

#include "daemon/load/last_samples.h"
#include "daemon/load/moving_rate.h"
#include "knowledgebase/ost_inventory.h"

struct tracked_ost {
    struct target_name target;
    struct ost_properties placement;
    struct histogram *histogram;
    double last_seen_s;
    struct last_samples last;
    double last_offset_s; /* of the wall clock from the steady one, at the last sample */
    double skew_s;        /* of the newest sample, until it is reported */
    double history_to_s;  /* history and samples must not both cover the same time */
    double sampled_from_s;
    struct moving_rate traffic; /* bytes read and written */
    struct moving_rate service; /* requests and their microseconds */
    double fullness;
    double fullness_s; /* when that was read */
};
