/* Checks of each part of an installation, each with what to do if it fails. */
#pragma once

#include <limits.h>

#include "readers/config.h"
#include "statefiles/control.h"

enum health_state {
    HEALTH_OK,
    HEALTH_WARNING, /* it works, but not as it should */
    HEALTH_PROBLEM, /* while it lasts, the gate cannot do its job */
};

struct health_result {
    const char *item;
    const char *state; /* ok, warning or problem */
    const char *detail;
    const char *path; /* NULL if it is about no file */
};

/* The caller sets the first four members, and zeroes the rest. */
struct health {
    void (*report)(void *arg, const struct health_result *result);
    void *arg;
    const struct config *config;
    const char *config_error; /* NULL if the configuration is sound */
    const char *item;         /* of the next rows */
    char path[PATH_MAX];
    size_t problems;
    struct control *control; /* from health_check_mode; NULL if it is damaged */
    bool control_written;
    double snapshot_mined_s;
};

void health_release(struct health *health);

/* Names the next rows' item, and the state folder's file that it is about, or NULL. */
void health_begin(struct health *health, const char *item, const char *state_file);
void health_row(struct health *health, enum health_state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* All the checks of `iogate status`. */
void health_check_all(struct health *health);

/* Those that `doctor` makes too. Each may use what those before it have found. */
void health_check_snapshot(struct health *health);
void health_check_mode(struct health *health);
void health_check_configuration(struct health *health);
void health_check_load_table(struct health *health);
