/* The state of every part, in Prometheus's text format. */
#pragma once

#include <stdio.h>

#include "common/error.h"

void metrics_print(FILE *out, const char *state_dir);

/* Replaces the file by rename, so that a collector never reads half of one. */
int metrics_write_file(const char *path, const char *state_dir, struct error *err);
