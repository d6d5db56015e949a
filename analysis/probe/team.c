/* The tasks of one srun step. */
#include "analysis/probe/team.h"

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

/* No task gets more than one meeting ahead of another, so two notes are enough. */
struct team_slot {
    uint64_t meetings;
    uint64_t left;
    struct team_note notes[2];
};

static uint64_t variable(const char *name)
{
    const char *text = getenv(name);
    uint64_t value;

    return text && units_parse_count(text, &value) ? value : 0;
}

int team_join(struct team *team, const char *folder, double patience_s,
              const volatile sig_atomic_t *interrupted, struct error *err)
{
    /* A batch script has SLURM_NTASKS too, but is alone. */
    uint64_t size = variable("SLURM_STEP_NUM_TASKS"),
             rank = size > 1 ? variable("SLURM_PROCID") : 0;

    *team =
        (struct team){.size = 1, .interrupted = interrupted, .patience_s = patience_s, .fd = -1};
    if (size > MAX_TASKS || (size > 1 && rank >= size))
        return error_set(err, "a probe may have %d tasks, each with its SLURM_PROCID", MAX_TASKS);
    team->size = size > 1 ? (uint32_t)size : 1;
    team->rank = (uint32_t)rank;
    team->notes = calloc(team->size, sizeof *team->notes);
    team->slots = calloc(team->size, sizeof *team->slots);
    if (!team->notes || !team->slots)
        return error_no_memory(err);
    if (team->size == 1)
        return 0;
    if (asprintf(&team->path, "%s/.iogate-probe.%ju.%ju", folder,
                 (uintmax_t)variable("SLURM_JOB_ID"), (uintmax_t)variable("SLURM_STEP_ID")) < 0) {
        team->path = NULL;
        return error_no_memory(err);
    }
    team->fd = open(team->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return team->fd < 0 ? error_errno(err, "cannot create %s", team->path) : 0;
}

static int post(const struct team *team, size_t member, const void *value, size_t size)
{
    return pwrite(team->fd, value, size, (off_t)(team->rank * sizeof *team->slots + member)) ==
                   (ssize_t)size
               ? 0
               : -1;
}

/* Returns 1 if all have come, 0 if not yet, or -1. */
static int look(struct team *team, struct error *err)
{
    int complete = 1;

    memset(team->slots, 0, team->size * sizeof *team->slots);
    if (pread(team->fd, team->slots, team->size * sizeof *team->slots, 0) < 0)
        return error_errno(err, "cannot hear from the other tasks");
    for (uint32_t i = 0; i < team->size; i++) {
        if (team->slots[i].meetings < team->meetings && team->slots[i].left)
            return error_set(err, "task %u has given up", i);
        complete = complete && team->slots[i].meetings >= team->meetings;
    }
    return complete;
}

static void remove_file(struct team *team)
{
    if (team->path)
        unlink(team->path);
    free(team->path);
    team->path = NULL;
}

int team_meet(struct team *team, struct team_note note, struct error *err)
{
    double deadline_s = clock_steady_s() + team->patience_s;
    size_t turn = ++team->meetings % 2;
    int complete;

    team->notes[team->rank] = note;
    if (team->size == 1)
        return 0;
    if (post(team, offsetof(struct team_slot, notes) + turn * sizeof note, &note, sizeof note) <
            0 ||
        post(team, offsetof(struct team_slot, meetings), &team->meetings, sizeof team->meetings) <
            0)
        return error_errno(err, "cannot tell the other tasks");
    while ((complete = look(team, err)) == 0) {
        if (*team->interrupted)
            return error_set(err, "interrupted");
        if (clock_steady_s() > deadline_s)
            return error_set(err, "not every task has come: all must share the first folder");
        usleep(POLL_US);
    }
    /* Once more, since a note may have been read before the count that vouches for it. */
    if (complete < 0 || look(team, err) < 0)
        return -1;
    for (uint32_t i = 0; i < team->size; i++)
        team->notes[i] = team->slots[i].notes[turn];
    remove_file(team); /* everyone has it open now */
    return 0;
}

void team_leave(struct team *team)
{
    if (team->fd >= 0) {
        post(team, offsetof(struct team_slot, left), &(uint64_t){1}, sizeof(uint64_t));
        close(team->fd);
    }
    remove_file(team);
    free(team->notes);
    free(team->slots);
}
