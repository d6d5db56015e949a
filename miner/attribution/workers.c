/* Threads that take the next task from a shared counter. */
#include "miner/attribution/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct worker_pool {
    workers_task_fn *task;
    void *arg;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
    struct error *err; /* written by the first that fails */
};

struct worker_thread {
    struct worker_pool *pool;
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
    const struct worker_thread *worker = arg;
    struct worker_pool *pool = worker->pool;
    struct error err;

    for (size_t task; !pool->failed && (task = pool->next++) < pool->count;)
        if (pool->task(pool->arg, task, worker->number, &err) < 0 &&
            !atomic_exchange(&pool->failed, true))
            error_format(pool->err, "%s", err.text);
    return NULL;
}

int workers_run(int workers, size_t count, workers_task_fn *task, void *arg, struct error *err)
{
    struct worker_pool pool = {.task = task, .arg = arg, .count = count, .err = err};
    struct worker_thread threads[WORKERS_MAX] = {{.pool = &pool}};
    int started = 1;

    /* Where no more threads can be had, those that there are do it all. */
    for (; started < workers && started < WORKERS_MAX && (size_t)started < count; started++) {
        threads[started] = (struct worker_thread){.pool = &pool, .number = started};
        if (pthread_create(&threads[started].thread, NULL, work, &threads[started]) != 0)
            break;
    }
    work(&threads[0]);
    while (--started > 0)
        pthread_join(threads[started].thread, NULL);
    return pool.failed ? -1 : 0;
}
