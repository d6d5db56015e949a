/* One source of counters, in a thread of its own so that a hung one stalls no other. */
#pragma once

#include "daemon/sources/source_types.h"

struct source *source_start(const struct source_settings *settings,
                            const struct history_settings *history, struct tracker *tracker,
                            struct recorder *recorder, struct error *err);

/* Whether it would run just the same with these settings. */
bool source_matches(const struct source *source, const struct source_settings *settings);

/* Asks the source to end, without waiting. */
void source_stop(struct source *source);

/* Frees a source whose thread has ended. False, with nothing done, while it runs. */
bool source_reap(struct source *source);
