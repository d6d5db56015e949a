/* iogated's command line, and the configuration that it leads to. */
#pragma once

#include <stdbool.h>

#include "readers/config.h"

#define OPTIONS_PROCEED (-1)

struct source_option {
    const char *type;
    const char *key; /* of the source's one value; NULL if it has none */
    const char *value;
};

struct daemon_options {
    const char *config_path;
    const char *state_dir;
    const char *interval;
    const char *filesystem;
    struct source_option sources[SETTINGS_MAX_SOURCES];
    size_t source_count;
};

/* Returns OPTIONS_PROCEED, or the exit code after --help, --version or wrong usage. */
int options_take(struct daemon_options *options, int argc, char **argv);

/* Reads the configuration. Sources on the command line take the place of the file's. */
int options_read_config(const struct daemon_options *options, struct config *config,
                        struct error *err);
