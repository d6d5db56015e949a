/* Keeps the running sources in step with the configuration. */
#include "daemon/sources/sources.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"

#define STOP_WAIT_S 10
#define STOP_POLL_US 10000

static void stop_slot(struct source_slot *slot)
{
    slot->stopping = true;
    source_stop(slot->source);
}

/* Marks as running the first configured source that `source` can stand for. */
static bool mark_running(const struct source *source, const struct settings *settings,
                         bool *running)
{
    for (size_t i = 0; i < settings->source_count; i++)
        if (!running[i] && source_matches(source, &settings->sources[i]))
            return running[i] = true;
    return false;
}

int sources_configure(struct sources *sources, const struct settings *settings, struct error *err)
{
    bool running[SETTINGS_MAX_SOURCES] = {false};

    if (ARRAY_RESERVE(sources->slots, sources->capacity, sources->count + settings->source_count) <
        0)
        return error_no_memory(err);
    for (size_t i = 0; i < sources->count; i++)
        if (!sources->slots[i].stopping &&
            !mark_running(sources->slots[i].source, settings, running))
            stop_slot(&sources->slots[i]);
    for (size_t i = 0; i < settings->source_count; i++) {
        struct source *source;

        if (running[i])
            continue;
        if (!(source = source_start(&settings->sources[i], &settings->history, sources->tracker,
                                    sources->recorder, err)))
            return -1;
        sources->slots[sources->count++] = (struct source_slot){.source = source};
    }
    if (settings->source_count == 0)
        diag_warning("no source of counters, so the load is unknown and no job is delayed: list "
                     "one under 'sources' in the configuration, or see 'iogated --help'");
    return 0;
}

void sources_reap(struct sources *sources)
{
    size_t kept = 0;

    for (size_t i = 0; i < sources->count; i++)
        if (!sources->slots[i].stopping || !source_reap(sources->slots[i].source))
            sources->slots[kept++] = sources->slots[i];
    sources->count = kept;
}

bool sources_stop(struct sources *sources)
{
    double deadline_s = clock_steady_s() + STOP_WAIT_S;

    for (size_t i = 0; i < sources->count; i++)
        stop_slot(&sources->slots[i]);
    while (sources->count > 0 && clock_steady_s() < deadline_s) {
        usleep(STOP_POLL_US);
        sources_reap(sources);
    }
    for (size_t i = 0; i < sources->count; i++)
        diag_warning("%s is stuck, and is not waited for", sources->slots[i].source->name);
    free(sources->slots);
    return sources->count == 0;
}
