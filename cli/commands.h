/* The commands, in the order of `iogate --help`. A file NAME.c below cli/ defines command_NAME. */
#pragma once

#include "cli/cli.h"

/* clang-format off */
#define COMMANDS(X) \
    /* history */ \
    X(import) \
    X(jobs) \
    X(traffic) \
    X(prune) \
    /* mining */ \
    X(mine) \
    X(apps) \
    X(signature) \
    /* health */ \
    X(load) \
    X(status) \
    X(doctor) \
    X(metrics) \
    /* the gate */ \
    X(held) \
    X(why) \
    X(mode) \
    X(release) \
    X(reload) \
    X(calibrate) \
    X(advise) \
    X(replay) \
    /* explaining the storage */ \
    X(diagnose) \
    X(query) \
    X(probe) \
    X(stragglers) \
    X(trends) \
    X(classify) \
    X(report) \
    /* trying it out */ \
    X(simulate) \
    X(generate) \
    /* end */
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command command_##name;
COMMANDS(DECLARE_COMMAND)
