/* The delayed list: who waits now and why, and how the gate is doing. The plugin thread rewrites
 * it after each change and at least every DELAYED_HEARTBEAT_S. */
#pragma once

#include "statefiles/decision.h"

#define DELAYED_HEARTBEAT_S 10

struct delayed_list {
    double written_s;
    int mode;                  /* enum gate_mode, as the controller has it */
    uint64_t control_revision; /* of the control file that it has taken in */
    double snapshot_mined_s;   /* likewise; 0 without one */
    char failing_open[512];    /* why every job is admitted; empty if all is well */
    double failing_open_s;     /* for how long that has been so in all, since the gate started */
    struct decision *jobs;
    size_t count;
};

/* Creates the controller's folder if it can. */
int delayed_write(const char *state_dir, const struct delayed_list *list, struct error *err);

/* Free list->jobs afterwards. Fails with errno ENOENT if no gate has run with this folder. */
int delayed_read(const char *state_dir, struct delayed_list *list, struct error *err);

/* False once the controller has missed several heartbeats. */
bool delayed_is_current(const struct delayed_list *list, double now_s);

/* The entry of a job, or of its array or heterogeneous job; or NULL. */
const struct decision *delayed_find(const struct delayed_list *list, uint32_t id);
