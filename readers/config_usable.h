/* Whether a configuration that is well-formed can also work here. */
#pragma once

#include "common/settings.h"

/* Fails, with the key to blame, where a source could never give iogated a known interval. */
int config_check_usable(const struct settings *settings, char key[SETTINGS_KEY_SIZE],
                        struct error *err);

/* Whether `text` is a number without a unit where a Slurm administrator would mean minutes. */
bool config_may_mean_minutes(const char *key, const char *text);
