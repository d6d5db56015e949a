/* Changes the control file for `mode`, `release` and `reload`. */
#pragma once

#include "readers/config.h"
#include "statefiles/control.h"

typedef void control_edit_fn(struct control *control, const struct config *config, const void *arg);

/* Applies `change` under the lock, then waits briefly for a running controller to take it in and
 * says so if none does. */
int control_edit(const struct config *config, control_edit_fn *change, const void *arg,
                 struct error *err);

/* For commands that run a gate of their own: the stored calibration and releases, with today's
 * configuration whether or not it has been reloaded. Release with free(). */
struct control *control_edit_preview(const struct config *config, struct error *err);
