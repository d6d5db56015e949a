/* Fills a state folder for `iogate assess`, by running `iogate import` and `iogate mine` on it. */
#pragma once

#include "cli/cli.h"

struct assess_inputs {
    bool sacct;
    const char *since, *prometheus;
    const char *timezone, *columns, *delimiter;
};

/* Goes on in a child process with a new, empty state folder, which the parent removes however the
 * child ends. The parent does not return. */
int assess_use_temporary_state(struct cli *cli, struct error *err);

/* The operands are files, or folders of them. Returns the exit code. */
int assess_fill_state(const struct cli *cli, const struct assess_inputs *inputs);
