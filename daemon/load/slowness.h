/* How slowly each OST serves requests, against the others of its pool. */
#pragma once

#include "daemon/load/tracked_ost.h"
#include "loadtable/view.h"

/* Sets the slowness in `view`, whose OSTs are `osts`. */
void slowness_fill(const struct tracked_ost *osts, struct load_view *view, double steady_s);
