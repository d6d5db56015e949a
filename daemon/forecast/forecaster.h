/* The thread that tells the gate of ended jobs: it asks sacct for them, and republishes the I/O
 * history, every forecast.sacct_interval. */
#pragma once

#include "common/settings.h"

struct forecaster;

struct forecaster *forecaster_start(const char *state_dir, const struct settings *settings,
                                    struct error *err);
void forecaster_configure(struct forecaster *forecaster, const struct settings *settings);

/* Accepts NULL. */
void forecaster_stop(struct forecaster *forecaster);
