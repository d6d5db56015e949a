/* What the commands share: options, exit codes and the configuration. */
#pragma once

#include <stdbool.h>

#include "cli/output/listing.h"
#include "readers/config.h"

#define EXIT_USAGE 2
#define CLI_PROCEED (-1)

struct cli;

struct command {
    const char *name;
    const char *operands; /* for the usage line, such as "FILE..." */
    const char *summary;
    int min_operands;
    int max_operands;            /* -1: any number */
    bool lists;                  /* takes --csv and --json */
    bool rescues;                /* frees or explains jobs, so runs despite a bad configuration */
    int (*run)(struct cli *cli); /* returns the exit code */
};

/* Exactly one of `flag` and `value` is set. An empty entry ends a table. */
struct cli_option {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    bool *flag;
    const char **value;
};

struct cli {
    const struct command *command;
    int argc;
    char **argv;
    /* Set by cli_parse: */
    struct config config;
    bool config_is_bad; /* only for a command that rescues; the settings are then the defaults */
    struct error config_error;
    enum listing_format format;
    char **operands;
    int operand_count;
};

/* Every command starts here, with its own options or NULL. Returns CLI_PROCEED, or the exit code
 * after --help, wrong usage or a bad configuration. */
int cli_parse(struct cli *cli, const struct cli_option *options);

/* Reports wrong usage and returns EXIT_USAGE. */
int cli_usage(const struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reports `err` and returns EXIT_FAILURE. */
int cli_fail(const struct error *err);
