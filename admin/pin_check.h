/* What looks like a mistake in a pin. None is an error: this host may not know every user, and a
 * file system may be added later. */
#pragma once

#include "knowledgebase/kb.h"
#include "readers/config.h"
#include "statefiles/pattern.h"

/* Prints a warning for each. `has_jobs`: the history has an application of that user and name. */
void pin_check(struct kb *kb, const struct config *config, const struct pattern *pinned,
               bool has_jobs);
