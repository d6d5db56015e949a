/* What the commands share: options, exit codes and the configuration. */
#pragma once

#include <stdbool.h>

#include "admin/control_edit.h"
#include "cli/output/listing.h"
#include "common/options.h"
#include "readers/config.h"

#define CLI_PROCEED (-1)

struct cli;

struct command {
    const char *name;
    const char *alias;    /* another name that works; or NULL */
    const char *operands; /* for the usage line, such as "FILE..." */
    const char *summary;
    int min_operands;
    int max_operands;            /* -1: any number */
    bool lists;                  /* takes --csv and --json */
    bool rescues;                /* frees or explains jobs, so runs despite a bad configuration */
    int (*run)(struct cli *cli); /* returns the exit code */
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

/* control_edit, returning the exit code. */
int cli_edit_control(const struct cli *cli, control_edit_fn *change, const void *arg);

/* Reports wrong usage and returns EXIT_USAGE. */
int cli_usage(const struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reports `err` and returns EXIT_FAILURE. */
int cli_fail(const struct error *err);
