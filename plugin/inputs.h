/* Keeps a plugin's copies of the control file, the snapshot and the I/O history fresh. */
#pragma once

#include <pthread.h>

#include "common/idmap.h"
#include "common/state.h"
#include "plugin/logging.h"
#include "plugin/uid_index.h"
#include "statefiles/control.h"
#include "statefiles/file_changed.h"

struct input_file {
    struct file_version version;
    double retry_s;       /* when to read it again although it has not changed; 0: never */
    struct error problem; /* empty if it was read */
};

/* Only inputs_refresh changes these, so its thread reads them without the mutex. */
struct inputs {
    pthread_mutex_t mutex; /* guards the next three, and what the owner updates with them */
    enum gate_mode mode;
    struct uid_index *uid_index; /* NULL without a valid snapshot or history */
    struct control *current;     /* NULL until the first refresh */

    bool skips_history; /* for a plugin that has no use for forecasts */
    char state_dir[STATE_DIR_MAX];
    struct input_file control;
    struct input_file snapshot;
    struct input_file history;
    struct user_lookup lookup;
    struct idmap listed_uids; /* see listed_users.h */
    struct logging_alarm unknown_user;
    struct logging_alarm unknown_listed_user;
    struct logging_alarm no_history;
};

void inputs_init(struct inputs *inputs);
void inputs_clear(struct inputs *inputs);

/* Called under the mutex. `control` is NULL if that file is unchanged; one that is absent or
 * damaged gives the defaults, under which nothing is delayed. `rescan` is as inputs_refresh says.
 */
typedef void inputs_update_fn(void *arg, const struct control *control, bool rescan);

/* Reads what has changed, and calls `update` unless it is NULL. True if any job's treatment may
 * have changed: there is a new mode, configuration, snapshot, history or uid. */
bool inputs_refresh(struct inputs *inputs, inputs_update_fn *update, void *arg);

/* What is wrong with the files, or "". */
const char *inputs_problem(const struct inputs *inputs);

/* Logs, at a limited rate, that some of the snapshot's applications cannot be recognised, or that
 * the history cannot be read. */
void inputs_warn(struct inputs *inputs);
