/* The one thread that touches the knowledge base, so that a locked or full database stalls nothing
 * else. It stores samples, spooled files and the gate's decisions, and reads the history back. */
#pragma once

#include "daemon/history/record_queue.h"
#include "daemon/load/tracker.h"

/* Of records that wait in memory. As many again may be on their way into the database. */
#define RECORDER_MAX_BYTES ((size_t)20 << 20)

struct recorder;

/* Starts the thread, which first reads the history into `tracker`. */
struct recorder *recorder_start(const char *state_dir, const struct settings *settings,
                                struct tracker *tracker, struct error *err);

/* Takes new settings. With `warm`, stores what waits and then reads the history again. */
void recorder_configure(struct recorder *recorder, const struct settings *settings, bool warm);

bool recorder_is_warming(struct recorder *recorder);

/* Queues a record. If the queue is full it waits briefly for a working database, and otherwise
 * drops the record, which is logged. Half of the queue is kept for the OSTs' byte counters. */
void recorder_add(struct recorder *recorder, enum queue_kind kind, const void *record);

/* Stores what waits and ends the thread; a locked database is soon given up on. Fails if records
 * were lost. Both accept NULL. */
int recorder_finish(struct recorder *recorder, struct error *err);
void recorder_destroy(struct recorder *recorder);
