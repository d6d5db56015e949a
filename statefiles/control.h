/* The control file: what administrators have told the plugins. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/settings.h"
#include "statefiles/calibration.h"
#include "statefiles/decision.h"

#define CONTROL_MAX_RELEASES 1024

/* The tasks first, first + step... up to last. */
struct task_range {
    uint32_t first, last, step;
};

struct control_release {
    uint32_t job_id;
    double time_s;
    struct task_range tasks; /* of the array job_id; with a step of 0, the whole job */
};

struct control {
    enum gate_mode mode;
    bool new_bases_advised; /* the mode was set by a release without forecasts */
    uint64_t revision;      /* grows with every change */
    uint64_t reloads;       /* grows with every `reload`, which iogated follows */
    double release_all_s;   /* jobs that were waiting by then may go; 0: never asked */
    struct control_release releases[CONTROL_MAX_RELEASES]; /* oldest first */
    size_t release_count;
    struct settings settings; /* without the sources, which are iogated's alone */
    struct calibration calibration;
};

/* Advise mode and default settings. Release with free(), as below. */
struct control *control_create(void);

/* NULL on failure, with errno ENOENT where none has been written: use control_create then. */
struct control *control_read(const char *state_dir, struct error *err);

/* Replaces the file in one step. The caller holds state_lock(STATE_CONTROL). */
int control_write(const char *state_dir, const struct control *control, struct error *err);

/* False for a forecast, at a site that has not set its mode since it upgraded. */
bool control_enforces_basis(const struct control *control, int basis);

/* Notes a release, dropping the oldest when the list is full. */
void control_release(struct control *control, uint32_t job_id, double now_s);
void control_release_tasks(struct control *control, uint32_t job_id, struct task_range tasks,
                           double now_s);

bool task_range_has(struct task_range tasks, uint32_t task_id);
