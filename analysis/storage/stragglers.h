/* Slow OSTs (Xie et al. 2012, IV), from probes, service times and Darshan logs. */
#pragma once

#include "analysis/storage/straggler_evidence.h"

/* Evidence that is older than this no longer affects the gate. */
#define STRAGGLER_CURRENT_S (7 * 86400.0)

extern const char *const straggler_source_names[];

/* What one source says of one OST. An observation is a day of probes or service times, or one log.
 */
struct straggler {
    struct target_name target;
    enum straggler_source source;
    size_t observations;
    size_t slow_observations;
    double slowness;      /* these four are of the last slow one: times its peers' time per byte or
                             request */
    double seconds;       /* for one burst, request or file */
    double usual_seconds; /* the same on the median OST */
    double last_slow_s;
    bool current; /* that was the last observation of all, and is recent */
};

struct stragglers {
    struct straggler *items; /* the slowest first; release with free(), after a failure too */
    size_t count;
    size_t observed; /* pairs of OST and source, slow or not */
};

/* From the evidence in [from_s, to_s), where 0 leaves an end open. Service times and probes are
 * read for the last 30 days of that at most. */
int stragglers_find(struct stragglers *found, struct kb *kb, const struct settings *settings,
                    double from_s, double to_s, double now_s, struct error *err);

/* Tells iogated, and so the gate, of the current stragglers and of the capacities that recent
 * probes have measured. Withdraws the stragglers that are no longer. */
int stragglers_publish(struct kb *kb, const struct settings *settings, double now_s,
                       struct error *err);
