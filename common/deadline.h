/* Waiting until a deadline, which is a time of clock_steady_s or INFINITY. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* The time left, as poll() takes it. */
int deadline_poll_ms(double deadline_s);

/* Waits for the condition; false, without waiting, once the deadline has passed. The condition
 * comes from deadline_cond_init, so that a step of the wall clock does not move the deadline. */
void deadline_cond_init(pthread_cond_t *condition);
bool deadline_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline_s);
