/* Waiting until a deadline. */
#include "common/deadline.h"

#include <limits.h>
#include <math.h>
#include <time.h>

#include "common/clock.h"

#define NS_PER_S 1000000000LL

int deadline_poll_ms(double deadline_s)
{
    return (int)fmax(0, fmin(INT_MAX, ceil((deadline_s - clock_steady_s()) * 1000)));
}

void deadline_cond_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool deadline_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline_s)
{
    int left_ms = deadline_poll_ms(deadline_s);
    struct timespec until;
    long long ns;

    if (left_ms == 0)
        return false;
    clock_gettime(CLOCK_MONOTONIC, &until);
    ns = until.tv_nsec + left_ms * 1000000LL;
    until.tv_sec += ns / NS_PER_S;
    until.tv_nsec = ns % NS_PER_S;
    /* NOLINTNEXTLINE(*-wake-up-*, cert-con*): callers loop */
    pthread_cond_timedwait(condition, mutex, &until);
    return true;
}
