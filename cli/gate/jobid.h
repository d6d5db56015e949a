/* A job id as people type it. */
#pragma once

#include <stdint.h>

#include "cli/cli.h"

/* Takes 123, and 123_4, 123_[4-9] or 123+1, which the gate knows as 123. Returns CLI_PROCEED, or
 * reports wrong usage. */
int jobid_parse(const struct cli *cli, const char *text, uint32_t *id);
