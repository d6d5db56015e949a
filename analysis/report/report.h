/* One HTML page about the storage and the gate, which needs no other file and runs no script. */
#pragma once

#include "analysis/report/sections.h"

/* Fills in the ends that are 0: the last 30 days of the history, and up to now if the history
 * reaches into the last day. Records from the future do not count. */
int report_choose_range(struct report *report, struct error *err);

int report_write(const struct report *report, struct error *err);
