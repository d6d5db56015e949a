/* The metrics of the file systems' load, and of who makes it. */
#pragma once

#include <stdio.h>

#include "loadtable/view.h"
#include "readers/config.h"

/* For each resource, so many users have a series; the others share one. */
#define METRICS_TOP_USERS 10

void storage_metrics_print(FILE *out, const struct config *config, const struct load_view *view);

/* The HELP and TYPE lines of iogate_NAME. */
void metric_describe(FILE *out, const char *name, const char *help);
