/* One HTML page about the storage and the gate, which needs no other file and runs no script. */
#pragma once

#include "analysis/report/sections.h"

int report_write(const struct report *report, struct error *err);
