/* Independent tasks on several threads. */
#pragma once

#include <stddef.h>

#include "common/error.h"

#define WORKERS_MAX 16

/* `worker` counts from 0, which is the caller's thread. */
typedef int workers_task_fn(void *arg, size_t task, int worker, struct error *err);

/* The threads to use when `wanted` were asked for; 0 asks for one on each processor. */
int workers_count(int wanted);

/* Does tasks 0 to count - 1 on up to `workers` threads, and stops early if one fails. */
int workers_run(int workers, size_t count, workers_task_fn *task, void *arg, struct error *err);
