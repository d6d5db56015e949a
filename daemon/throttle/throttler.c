/* Runs a round when a request comes, when one ends, and every throttle.interval between. */
#include "daemon/throttle/throttler.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "daemon/throttle/round.h"
#include "statefiles/file_changed.h"

#define POLL_MS 200

struct throttler {
    char state_dir[PATH_MAX];
    int stop_fd;
    pthread_t thread;
    pthread_mutex_t mutex; /* guards `configured` */
    struct settings configured, in_use;
    struct log_limit failures;
};

/* Returns when the next is due, by the steady clock. */
static double run_round(struct throttler *throttler, bool remove_all)
{
    const struct throttle_round round = {throttler->state_dir, &throttler->in_use,
                                         remove_all ? NULL : &throttler->stop_fd, remove_all};
    struct error err;
    double next_s;

    pthread_mutex_lock(&throttler->mutex);
    throttler->in_use = throttler->configured;
    pthread_mutex_unlock(&throttler->mutex);
    if (throttle_round_run(&round, &next_s, &err) < 0)
        diag_limited(&throttler->failures, "throttles: %s", err.text);
    return clock_steady_s() + next_s - clock_now_s();
}

static void *run(void *arg)
{
    struct throttler *throttler = arg;
    struct pollfd stop = {.fd = throttler->stop_fd, .events = POLLIN};
    struct file_version requests = {0};
    double due_s = 0;

    do {
        if (file_changed(&requests, throttler->state_dir, STATE_THROTTLES) ||
            clock_steady_s() >= due_s)
            due_s = run_round(throttler, false);
    } while (poll(&stop, 1, POLL_MS) <= 0);
    if (isfinite(due_s))
        run_round(throttler, true);
    return NULL;
}

struct throttler *throttler_start(const char *state_dir, const struct settings *settings,
                                  struct error *err)
{
    struct throttler *throttler = calloc(1, sizeof *throttler);

    if (throttler && (throttler->stop_fd = eventfd(0, EFD_CLOEXEC)) >= 0) {
        TEXT_COPY(throttler->state_dir, state_dir);
        throttler->configured = *settings;
        pthread_mutex_init(&throttler->mutex, NULL);
        if (pthread_create(&throttler->thread, NULL, run, throttler) == 0)
            return throttler;
        close(throttler->stop_fd);
    }
    error_format(err, "cannot start the thread for throttles");
    free(throttler);
    return NULL;
}

void throttler_configure(struct throttler *throttler, const struct settings *settings)
{
    pthread_mutex_lock(&throttler->mutex);
    throttler->configured = *settings;
    pthread_mutex_unlock(&throttler->mutex);
}

void throttler_stop(struct throttler *throttler)
{
    if (!throttler)
        return;
    eventfd_write(throttler->stop_fd, 1);
    pthread_join(throttler->thread, NULL);
    close(throttler->stop_fd);
    free(throttler);
}
