/* The one thread that touches the knowledge base, so that a locked or full database stalls nothing
 * else. It stores samples, spooled files and the gate's decisions, and recalls the history. */
#pragma once

#include "daemon/tracker.h"

/* How many samples wait in memory. As many again may be on their way into the database. */
#define RECORDER_MAX_SAMPLES 262144

struct recorder;

/* Starts the thread, which first recalls the history into `tracker`. */
struct recorder *recorder_start(const char *state_dir, const struct settings *settings,
                                struct tracker *tracker, struct error *err);

/* Takes new settings. With `recall`, stores what waits and then recalls the history again. */
void recorder_configure(struct recorder *recorder, const struct settings *settings, bool recall);

bool recorder_is_recalling(struct recorder *recorder);

/* Queues a sample. If the queue is full it waits briefly for a working database, and otherwise
 * drops the sample, which is logged. */
void recorder_add(struct recorder *recorder, const struct counter_sample *sample);

/* Stores what waits and ends the thread. Fails if samples were lost. Both accept NULL. */
int recorder_finish(struct recorder *recorder, struct error *err);
void recorder_destroy(struct recorder *recorder);
