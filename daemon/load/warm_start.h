/* Warms the load table from the recorded history, so that a restart does not empty its windows. */
#pragma once

#include "daemon/load/tracker.h"

/* Hands `tracker` the last `span_s` of traffic, and the OSTs seen within TRACKER_REMEMBER_S. */
int warm_start(struct kb *kb, struct tracker *tracker, double span_s, struct error *err);
