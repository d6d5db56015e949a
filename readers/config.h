/* The YAML configuration, and how the programs find it and the state folder. */
#pragma once

#include "common/settings.h"

/* Where a program works. */
struct config {
    const char *path; /* NULL: no file, all defaults */
    const char *state_dir;
    struct settings *settings; /* the caller frees it */
};

/* Takes the values of --config and --state, either of which may be NULL. The compiled default
 * file applies only where the state folder is the compiled default too. An error names the file,
 * line and cause. */
int config_open(struct config *config, const char *path, const char *state_dir, struct error *err);

/* Returns new settings, or NULL. `thorough` is for putting them into effect: it fails too where a
 * source cannot work on this host, and warns of what may not be meant. */
struct settings *config_read(const char *path, bool thorough, struct error *err);
