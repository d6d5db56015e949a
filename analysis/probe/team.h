/* The tasks of one srun step, which keep in step through a small file in a folder that they share.
 */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "common/error.h"

/* What a task tells the others at a meeting. */
struct team_note {
    double time_s, seconds;
    uint64_t stop;
};

struct team {
    uint32_t rank, size;     /* 0 and 1 outside srun */
    struct team_note *notes; /* every task's, from the last meeting */
    /* private: */
    const volatile sig_atomic_t *interrupted;
    char *path; /* until it is removed */
    struct team_slot *slots;
    uint64_t meetings;
    double patience_s;
    int fd;
};

/* Call team_leave after a failure too. */
int team_join(struct team *team, const char *folder, double patience_s,
              const volatile sig_atomic_t *interrupted, struct error *err);

/* Returns once every task has called it as often. Fails if one has left, or does not come. */
int team_meet(struct team *team, struct team_note note, struct error *err);

void team_leave(struct team *team);
