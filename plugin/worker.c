/* A plugin's one thread. */
#include "plugin/worker.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define ROUND_S 1
#define PATIENCE_S 3

struct worker {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    worker_round_fn *round;
    void *arg;
    bool ready;
    bool stopping;
    bool stopped;
};

/* Waits until `flag` is set or the time is up, and returns it. */
static bool await(struct worker *worker, const bool *flag, int seconds)
{
    struct timespec deadline;
    bool set;

    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    pthread_mutex_lock(&worker->mutex);
    while (!*flag && pthread_cond_timedwait(&worker->changed, &worker->mutex, &deadline) == 0)
        continue;
    set = *flag;
    pthread_mutex_unlock(&worker->mutex);
    return set;
}

static void announce(struct worker *worker, bool *flag)
{
    pthread_mutex_lock(&worker->mutex);
    *flag = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->mutex);
}

static void *run(void *arg)
{
    struct worker *worker = arg;

    do {
        worker->round(worker->arg, false);
        announce(worker, &worker->ready);
    } while (!await(worker, &worker->stopping, ROUND_S));
    worker->round(worker->arg, true);
    announce(worker, &worker->stopped);
    return NULL;
}

static void destroy(struct worker *worker)
{
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->mutex);
    free(worker);
}

/* The thread inherits the mask, so there is no moment at which it could take Slurm's signals. */
static int spawn(struct worker *worker)
{
    sigset_t all;
    sigset_t before;
    int failure;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    failure = pthread_create(&worker->thread, NULL, run, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

struct worker *worker_start(const char *name, worker_round_fn *round, void *arg, struct error *err)
{
    struct worker *worker = calloc(1, sizeof *worker);
    pthread_condattr_t steady;

    if (!worker) {
        error_format(err, "out of memory");
        return NULL;
    }
    worker->round = round;
    worker->arg = arg;
    pthread_mutex_init(&worker->mutex, NULL);
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&worker->changed, &steady);
    pthread_condattr_destroy(&steady);
    errno = spawn(worker);
    if (errno != 0) {
        error_format_errno(err, "cannot start a thread");
        destroy(worker);
        return NULL;
    }
    pthread_setname_np(worker->thread, name);
    await(worker, &worker->ready, PATIENCE_S);
    return worker;
}

bool worker_stop(struct worker *worker)
{
    if (!worker)
        return true;
    announce(worker, &worker->stopping);
    if (!await(worker, &worker->stopped, PATIENCE_S)) {
        pthread_detach(worker->thread);
        return false;
    }
    pthread_join(worker->thread, NULL);
    destroy(worker);
    return true;
}
