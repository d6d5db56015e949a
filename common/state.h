/* The state folder, and the name of everything in it. */
#pragma once

#include <limits.h>

#include "common/error.h"

#define STATE_KNOWLEDGE "knowledge.db"
#define STATE_SNAPSHOT "snapshot"
#define STATE_IO_HISTORY "io-history"
#define STATE_CONTROL "control"
#define STATE_THROTTLES "throttles"
#define STATE_THROTTLE_STATUS "throttle-status"
#define STATE_DAEMON_LOCK "iogated" /* for state_lock; held while iogated runs */
/* The only part that slurmctld's user must be able to write. */
#define STATE_CONTROLLER "controller"
#define STATE_JOURNAL STATE_CONTROLLER "/journal"
#define STATE_DELAYED STATE_CONTROLLER "/delayed"

/* The longest path of a state folder, which leaves room for any name inside it. */
#define STATE_DIR_MAX (PATH_MAX - 256)

struct state_path {
    char text[PATH_MAX];
};

/* $IOGATE_STATE, or the compiled default. */
const char *state_default_dir(void);

struct state_path state_path(const char *state_dir, const char *name);

/* Creates the folder and its parents where they are missing. */
int state_create(const char *state_dir, struct error *err);

/* When root makes a file in the folder, hands it to the folder's owner, so that one command run
 * with sudo does not lock the unprivileged services out. */
int state_adopt(const char *state_dir, int fd, struct error *err);

/* Takes the exclusive lock NAME.lock and returns its descriptor; closing it unlocks. Waits up to
 * `wait_s`, then fails with errno EWOULDBLOCK. */
int state_lock(const char *state_dir, const char *name, double wait_s, struct error *err);
