/* The state of every part, in Prometheus's text format. */
#pragma once

#include <stdio.h>

#include "readers/config.h"

void metrics_print(FILE *out, const struct config *config);

/* Replaces the file by rename, so that a collector never reads half of one. */
int metrics_write_file(const char *path, const struct config *config, struct error *err);
