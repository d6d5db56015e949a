/* Follows the control file and the snapshot, for a plugin's thread. */
#pragma once

#include "common/state.h"
#include "plugin/logging.h"
#include "plugin/uid_index.h"
#include "statefiles/control.h"
#include "statefiles/file_changed.h"

struct input_file {
    struct file_version stamp;
    double retry_s;       /* when to read it again although it has not changed; 0: never */
    struct error problem; /* empty if it was read */
};

struct inputs {
    char state_dir[STATE_DIR_MAX];
    struct input_file control;
    struct input_file snapshot;
    struct logging_alarm unknown_user;
};

void inputs_init(struct inputs *inputs);

/* A control file to take in and free, or NULL without news. One that is absent or damaged gives
 * the defaults, under which nothing is delayed. */
struct control *inputs_poll_control(struct inputs *inputs);

/* True if the catalog is to be replaced by `*catalog`, which is NULL without a sound snapshot. */
bool inputs_poll_catalog(struct inputs *inputs, struct uid_index **uid_index);

/* What is wrong with the files, or "". */
const char *inputs_problem(const struct inputs *inputs);

/* Logs, at a limited rate, that some of the catalog's applications cannot be recognised. */
void inputs_warn_of_users(struct inputs *inputs, const struct uid_index *uid_index);
