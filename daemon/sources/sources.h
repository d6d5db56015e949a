/* The set of running sources. */
#pragma once

#include "daemon/sources/source.h"

struct source_slot {
    struct source *source;
    bool stopping;
};

/* Zero at first, but for the first two members. */
struct sources {
    struct tracker *tracker;
    struct recorder *recorder;
    struct source_slot *slots;
    size_t count, capacity;
};

/* Starts and stops sources to match `settings`; those that have not changed run on. Never waits. */
int sources_configure(struct sources *sources, const struct settings *settings, struct error *err);

/* Frees the stopped sources that have ended. */
void sources_reap(struct sources *sources);

/* Stops all. False if one is stuck in the kernel: it may yet use the tracker and the recorder. */
bool sources_stop(struct sources *sources);
