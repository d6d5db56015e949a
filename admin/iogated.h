/* What a command can tell of iogated. */
#pragma once

#include "readers/config.h"

/* Changes nothing, and needs no right to write. */
bool iogated_runs(const char *state_dir);

/* Whether some of that time may still await iogated's next flush. If so, `why` says it. */
bool iogated_has_unstored(const struct config *config, double from_s, double to_s,
                          struct error *why);
