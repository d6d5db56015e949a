/* A plugin's one thread. */
#include "plugin/worker.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/deadline.h"

#define ROUND_S 1
#define TIMEOUT_S 3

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
static bool wait_for_flag(struct worker *worker, const bool *flag, int seconds)
{
    double deadline_s = clock_steady_s() + seconds;
    bool set;

    pthread_mutex_lock(&worker->mutex);
    while (!*flag && deadline_cond_wait(&worker->changed, &worker->mutex, deadline_s))
        continue;
    set = *flag;
    pthread_mutex_unlock(&worker->mutex);
    return set;
}

static void set_flag(struct worker *worker, bool *flag)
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
        set_flag(worker, &worker->ready);
    } while (!wait_for_flag(worker, &worker->stopping, ROUND_S));
    worker->round(worker->arg, true);
    set_flag(worker, &worker->stopped);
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

    if (!worker) {
        error_format(err, "out of memory");
        return NULL;
    }
    worker->round = round;
    worker->arg = arg;
    pthread_mutex_init(&worker->mutex, NULL);
    deadline_cond_init(&worker->changed);
    errno = spawn(worker);
    if (errno != 0) {
        error_format_errno(err, "cannot start a thread");
        destroy(worker);
        return NULL;
    }
    pthread_setname_np(worker->thread, name);
    wait_for_flag(worker, &worker->ready, TIMEOUT_S);
    return worker;
}

bool worker_stop(struct worker *worker)
{
    if (!worker)
        return true;
    set_flag(worker, &worker->stopping);
    if (!wait_for_flag(worker, &worker->stopped, TIMEOUT_S)) {
        pthread_detach(worker->thread);
        return false;
    }
    pthread_join(worker->thread, NULL);
    destroy(worker);
    return true;
}
