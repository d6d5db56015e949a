/* A job's demand and its basis. The plugins, `advise`, `replay`, `backtest` and the simulator all
 * ask here. Nothing here allocates, reads a clock or changes its inputs.
 *
 * The bases, strongest first: pinned, running (which the gate adds), mined, history, similar,
 * declared. A declaration does go before a guess that is light, or that is only advised. */
#pragma once

#include "common/settings.h"
#include "statefiles/io_history.h"
#include "statefiles/snapshot.h"

struct match_sources {
    const struct settings *settings;
    const struct snapshot *snapshot;  /* may be NULL */
    const struct io_history *history; /* may be NULL */
    bool new_bases_advised;           /* the control file's */
};

struct match_job {
    const char *user;
    const char *name;
    struct node_range nodes;
    /* Each of these may be NULL. */
    const char *app;                /* --io-app */
    const char *former_name;        /* under which it was submitted */
    const struct pattern *declared; /* from --io-pattern; its key is not used */
};

/* Always fills in `demand`, with BASIS_NONE and no I/O if nothing is known. A forecast is a steady
 * pattern, however light; its file system is empty if unknown. Returns match_is_heavy for one job.
 */
bool match_demand(const struct match_sources *sources, const struct match_job *job,
                  struct pattern *demand);

/* Whether `jobs` such jobs at once are worth weighing. Pinned, mined and declared ones always are.
 */
bool match_is_heavy(const struct settings *settings, const struct pattern *demand, double jobs);

/* The mean rate from which a forecast is heavy. */
double match_heavy_bytes_per_s(const struct settings *settings, const char *filesystem);

/* For a caller that asks under several spellings of a user: whether `a` is to be preferred. */
bool match_outranks(const struct pattern *a, const struct pattern *b);
