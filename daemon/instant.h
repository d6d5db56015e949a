/* One moment on both clocks, and waiting for a later one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct instant {
    double epoch_s;  /* what samples are stamped with */
    double steady_s; /* what ages are measured with */
};

struct instant instant_now(void);

/* The time left until `deadline_s` (clock_steady_s, or INFINITY), as poll() takes it. */
int instant_poll_ms(double deadline_s);

/* Waits for the condition, or until `deadline_s`; false once that has passed. The condition comes
 * from instant_cond_init, so that a step of the wall clock does not move the deadline. */
void instant_cond_init(pthread_cond_t *condition);
bool instant_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline_s);
