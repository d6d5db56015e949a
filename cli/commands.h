/* The commands, under the headings of `iogate --help`. A file below cli/ defines command_NAME. */
#pragma once

#include "cli/cli.h"

/* clang-format off */
#define COMMANDS(HEADING, X) \
    HEADING("Get started") \
    X(assess) \
    X(import) \
    X(mine) \
    X(apps) \
    X(backtest) \
    X(replay) \
    HEADING("Operate the gate") \
    X(status) \
    X(held) \
    X(why) \
    X(waits) \
    X(release) \
    X(throttle) \
    X(mode) \
    X(reload) \
    X(doctor) \
    X(advise) \
    HEADING("Watch the storage") \
    X(top) \
    X(load) \
    X(metrics) \
    X(report) \
    X(stragglers) \
    X(probe) \
    X(diagnose) \
    X(trends) \
    HEADING("Browse the history") \
    X(jobs) \
    X(traffic) \
    X(query) \
    X(prune) \
    HEADING("Research and tests") \
    X(simulate) \
    X(generate) \
    X(signature) \
    X(calibrate) \
    X(classify) \
    /* end */
/* clang-format on */

#define NO_HEADING(text)
#define DECLARE_COMMAND(name) extern const struct command command_##name;
COMMANDS(NO_HEADING, DECLARE_COMMAND)
