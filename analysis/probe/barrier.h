/* A barrier for the tasks of one srun step, through a small file in a shared folder. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "common/error.h"

/* What a task tells the others at the barrier. */
struct barrier_message {
    double time_s, seconds;
    uint64_t stop;
};

struct barrier {
    uint32_t rank, size;              /* 0 and 1 outside srun */
    struct barrier_message *messages; /* every task's, from the last round */
    /* private: */
    const volatile sig_atomic_t *interrupted;
    char *path; /* until it is removed */
    struct barrier_slot *slots;
    uint64_t rounds;
    double timeout_s;
    int fd;
};

/* Call barrier_close after a failure too. */
int barrier_open(struct barrier *barrier, const char *folder, double timeout_s,
                 const volatile sig_atomic_t *interrupted, struct error *err);

/* Returns once every task has called it as often. Fails if one has left, or does not come. */
int barrier_wait(struct barrier *barrier, struct barrier_message message, struct error *err);

void barrier_close(struct barrier *barrier);
