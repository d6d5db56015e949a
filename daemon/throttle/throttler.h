/* The thread that carries out `iogate throttle`. It is the one writer of the servers' rules. */
#pragma once

#include "common/settings.h"

struct throttler;

struct throttler *throttler_start(const char *state_dir, const struct settings *settings,
                                  struct error *err);

void throttler_configure(struct throttler *throttler, const struct settings *settings);

/* Takes the rules off the servers, and frees the throttler, which may be NULL. The next start puts
 * back those that are still due. */
void throttler_stop(struct throttler *throttler);
