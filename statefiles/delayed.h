/* The delayed list: who waits now and why, and how the gate is doing. The plugin thread rewrites
 * it after each change and at least every DELAYED_HEARTBEAT_S. */
#pragma once

#include "statefiles/decision.h"

#define DELAYED_HEARTBEAT_S 10

/* A job that waits with another's campaign, and has no entry of its own. */
struct delayed_member {
    uint32_t group_id;
    uint32_t campaign_id; /* the group_id of that entry */
};

struct delayed_list {
    double written_s;
    int mode;                  /* enum gate_mode, as the controller has it */
    uint64_t control_revision; /* of the control file that it has taken in */
    double snapshot_mined_s;   /* likewise; 0 without one */
    char failing_open[512];    /* why every job is admitted; empty if all is well */
    double failing_open_s;     /* for how long that has been so in all, since the gate started */
    struct decision *jobs;     /* one for each campaign */
    size_t count, capacity;
    struct delayed_member *members;
    size_t member_count, member_capacity;
};

/* Adds an entry or, if the job is not its campaign's first, a member. Fails without memory. */
int delayed_add(struct delayed_list *list, const struct decision *decision);

/* Gives each member a copy of its campaign's entry. Fails without memory. */
int delayed_expand(struct delayed_list *list);

/* Frees the entries and members. */
void delayed_release(struct delayed_list *list);

/* Creates the controller's folder if it can. */
int delayed_write(const char *state_dir, const struct delayed_list *list, struct error *err);

/* Release it afterwards. Fails with errno ENOENT if no gate has run with this folder. */
int delayed_read(const char *state_dir, struct delayed_list *list, struct error *err);

/* False once the controller has missed several heartbeats. */
bool delayed_is_current(const struct delayed_list *list, double now_s);

/* The entry of a job, or of its array, heterogeneous job or campaign; or NULL. */
const struct decision *delayed_find(const struct delayed_list *list, uint32_t id);
