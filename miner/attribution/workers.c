/* Threads that take the next task from a shared counter. */
#include "miner/attribution/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct team {
    workers_task_fn *task;
    void *arg;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
    struct error *err; /* written by the first that fails */
};

struct worker {
    struct team *team;
    int number;
    pthread_t thread;
};

int workers_count(int wanted)
{
    cpu_set_t allowed;

    if (wanted <= 0)
        wanted = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return wanted < WORKERS_MAX ? wanted : WORKERS_MAX;
}

static void *work(void *arg)
{
    const struct worker *worker = arg;
    struct team *team = worker->team;
    struct error err;

    for (size_t task; !team->failed && (task = team->next++) < team->count;)
        if (team->task(team->arg, task, worker->number, &err) < 0 &&
            !atomic_exchange(&team->failed, true))
            error_format(team->err, "%s", err.text);
    return NULL;
}

int workers_run(int workers, size_t count, workers_task_fn *task, void *arg, struct error *err)
{
    struct team team = {.task = task, .arg = arg, .count = count, .err = err};
    struct worker crew[WORKERS_MAX] = {{.team = &team}};
    int started = 1;

    /* Where no more threads can be had, those that there are do it all. */
    for (; started < workers && started < WORKERS_MAX && (size_t)started < count; started++) {
        crew[started] = (struct worker){.team = &team, .number = started};
        if (pthread_create(&crew[started].thread, NULL, work, &crew[started]) != 0)
            break;
    }
    work(&crew[0]);
    while (--started > 0)
        pthread_join(crew[started].thread, NULL);
    return team.failed ? -1 : 0;
}
