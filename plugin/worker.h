/* A plugin's one thread, which does all that its hooks must not. */
#pragma once

#include <stdbool.h>

#include "common/error.h"

/* A thread that has not finished a round for this long counts as hung. */
#define WORKER_HUNG_S 15

struct worker;

/* `last` is set in the one round that follows worker_stop. */
typedef void worker_round_fn(void *arg, bool last);

/* Runs `round` at once and then every second, with all signals blocked. Waits a few seconds at
 * most for the first round, so that a controller that is starting does not schedule without data.
 */
struct worker *worker_start(const char *name, worker_round_fn *round, void *arg, struct error *err);

/* Ends and frees the worker. False if the thread hangs: it is left behind, and `arg` with it. */
bool worker_stop(struct worker *worker);
