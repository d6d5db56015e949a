/* Long options, for iogate and iogated alike. */
#pragma once

#include <stdbool.h>

#include "common/error.h"

#define OPTIONS_MAX 48
#define EXIT_USAGE 2

/* Exactly one of `flag` and `value` is set. An empty entry ends a table. */
struct cli_option {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    bool *flag;
    const char **value;
};

/* Told of each option once its flag or value is set, for those that may be repeated. */
typedef int options_seen_fn(void *arg, const struct cli_option *option, struct error *err);

/* Sets the flags and values; -h stands for --help. `seen` may be NULL. Moves the operands to the
 * end of `argv`, and returns the index of the first, or -1 for wrong usage. */
int options_parse(const struct cli_option *options, int argc, char **argv, options_seen_fn *seen,
                  void *arg, struct error *err);

/* One line for each, on standard output. */
void options_print_help(const struct cli_option *options);
