/* A listing of checks, each with what to do if it fails; and those that `status` and `doctor`
 * share. */
#pragma once

#include <limits.h>

#include "cli/cli.h"
#include "statefiles/control.h"

enum health_state {
    HEALTH_OK,
    HEALTH_WARNING, /* it works, but not as it should */
    HEALTH_PROBLEM, /* while it lasts, the gate cannot do its job */
};

struct health {
    struct listing *listing;
    const struct config *config;
    const char *config_error; /* NULL if the configuration is sound */
    double now_s;
    const char *item; /* of the next rows */
    char path[PATH_MAX];
    size_t problems;
    struct control *control; /* from health_check_mode; NULL if it is damaged */
    bool control_written;
    double snapshot_mined_s;
};

void health_start(struct health *health, const struct cli *cli);

/* Returns the exit code, which with `strict` is a failure if there was a problem. */
int health_finish(struct health *health, bool strict);

/* Names the next rows' item, and the state folder's file that it is about, or NULL. */
void health_begin(struct health *health, const char *item, const char *state_file);
void health_row(struct health *health, enum health_state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Each may use what those before it have found. */
void health_check_knowledge(struct health *health);
void health_check_snapshot(struct health *health);
void health_check_mode(struct health *health);
void health_check_configuration(struct health *health);
void health_check_load_table(struct health *health);
void health_check_gate(struct health *health);
