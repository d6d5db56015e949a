/* A barrier for the tasks of one srun step. */
#include "analysis/probe/barrier.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/units.h"

#define MAX_TASKS 65536
#define POLL_US 2000

/* No task gets more than one round ahead of another, so two messages are enough. */
struct barrier_slot {
    uint64_t rounds;
    uint64_t left;
    struct barrier_message messages[2];
};

static uint64_t variable(const char *name)
{
    const char *text = getenv(name);
    uint64_t value;

    return text && units_parse_count(text, &value) ? value : 0;
}

int barrier_open(struct barrier *barrier, const char *folder, double timeout_s,
                 const volatile sig_atomic_t *interrupted, struct error *err)
{
    /* A batch script has SLURM_NTASKS too, but is alone. */
    uint64_t size = variable("SLURM_STEP_NUM_TASKS"),
             rank = size > 1 ? variable("SLURM_PROCID") : 0;

    *barrier =
        (struct barrier){.size = 1, .interrupted = interrupted, .timeout_s = timeout_s, .fd = -1};
    if (size > MAX_TASKS || (size > 1 && rank >= size))
        return error_set(err, "a probe may have %d tasks, each with its SLURM_PROCID", MAX_TASKS);
    barrier->size = size > 1 ? (uint32_t)size : 1;
    barrier->rank = (uint32_t)rank;
    barrier->messages = calloc(barrier->size, sizeof *barrier->messages);
    barrier->slots = calloc(barrier->size, sizeof *barrier->slots);
    if (!barrier->messages || !barrier->slots)
        return error_no_memory(err);
    if (barrier->size == 1)
        return 0;
    if (asprintf(&barrier->path, "%s/.iogate-probe.%ju.%ju", folder,
                 (uintmax_t)variable("SLURM_JOB_ID"), (uintmax_t)variable("SLURM_STEP_ID")) < 0) {
        barrier->path = NULL;
        return error_no_memory(err);
    }
    barrier->fd = open(barrier->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return barrier->fd < 0 ? error_errno(err, "cannot create %s", barrier->path) : 0;
}

static int write_slot(const struct barrier *barrier, size_t member, const void *value, size_t size)
{
    return pwrite(barrier->fd, value, size,
                  (off_t)(barrier->rank * sizeof *barrier->slots + member)) == (ssize_t)size
               ? 0
               : -1;
}

/* Returns 1 if all have come, 0 if not yet, or -1. */
static int poll_tasks(struct barrier *barrier, struct error *err)
{
    int complete = 1;

    memset(barrier->slots, 0, barrier->size * sizeof *barrier->slots);
    if (pread(barrier->fd, barrier->slots, barrier->size * sizeof *barrier->slots, 0) < 0)
        return error_errno(err, "cannot hear from the other tasks");
    for (uint32_t i = 0; i < barrier->size; i++) {
        if (barrier->slots[i].rounds < barrier->rounds && barrier->slots[i].left)
            return error_set(err, "task %u has given up", i);
        complete = complete && barrier->slots[i].rounds >= barrier->rounds;
    }
    return complete;
}

static void remove_file(struct barrier *barrier)
{
    if (barrier->path)
        unlink(barrier->path);
    free(barrier->path);
    barrier->path = NULL;
}

int barrier_wait(struct barrier *barrier, struct barrier_message message, struct error *err)
{
    double deadline_s = clock_steady_s() + barrier->timeout_s;
    size_t turn = ++barrier->rounds % 2;
    int complete;

    barrier->messages[barrier->rank] = message;
    if (barrier->size == 1)
        return 0;
    if (write_slot(barrier, offsetof(struct barrier_slot, messages) + turn * sizeof message,
                   &message, sizeof message) < 0 ||
        write_slot(barrier, offsetof(struct barrier_slot, rounds), &barrier->rounds,
                   sizeof barrier->rounds) < 0)
        return error_errno(err, "cannot tell the other tasks");
    while ((complete = poll_tasks(barrier, err)) == 0) {
        if (*barrier->interrupted)
            return error_set(err, "interrupted");
        if (clock_steady_s() > deadline_s)
            return error_set(err, "not every task has come: all must share the first folder");
        usleep(POLL_US);
    }
    /* Once more, since a message may have been read before the count that validates it. */
    if (complete < 0 || poll_tasks(barrier, err) < 0)
        return -1;
    for (uint32_t i = 0; i < barrier->size; i++)
        barrier->messages[i] = barrier->slots[i].messages[turn];
    remove_file(barrier); /* everyone has it open now */
    return 0;
}

void barrier_close(struct barrier *barrier)
{
    if (barrier->fd >= 0) {
        write_slot(barrier, offsetof(struct barrier_slot, left), &(uint64_t){1}, sizeof(uint64_t));
        close(barrier->fd);
    }
    remove_file(barrier);
    free(barrier->messages);
    free(barrier->slots);
}
