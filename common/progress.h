/* How long work tells its caller how far it has come. */
#pragma once

#include <stddef.h>

/* Zeroed, it tells nobody. */
struct progress_callback {
    void (*report)(void *arg, const char *stage, size_t done, size_t total);
    void *arg;
};

static inline void progress_tell(const struct progress_callback *callback, const char *stage,
                                 size_t done, size_t total)
{
    if (callback->report)
        callback->report(callback->arg, stage, done, total);
}
