/* A generated site: a job log and the traffic of one file system, with the truth about both.
 * The same options give the same site. Memory grows with the OSTs and the applications, not with
 * the duration. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/appkey.h"
#include "common/error.h"
#include "common/records.h"

#define SITE_MAX_OSTS 65536
#define SITE_MAX_APPS 100000 /* of each kind */
#define SITE_MAX_BENCHMARKS 3
#define SITE_MAX_VOLUMES 10
#define SITE_MIN_DURATION_S 600
#define SITE_MAX_DURATION_S (3660 * INT64_C(86400))
#define SITE_PROPORTIONAL (-1)

enum site_kind {
    SITE_HEAVY,        /* a periodic writer with 7 to 13 runs; one of them may write nothing */
    SITE_BENCHMARK,    /* ten runs of a fixed sequence of bursts */
    SITE_TOO_FEW_RUNS, /* heavy, with three runs */
    SITE_ONE_OFF,      /* heavy, with one */
    SITE_SHADOW,       /* no I/O, but every run lies inside a run of one heavy application */
    SITE_READER,       /* these four are heavy: in reads instead of writes, */
    SITE_LOADER,       /* with a start-up read, */
    SITE_STREAMER,     /* writing steadily, */
    SITE_ALTERNATOR,   /* and with a large and a small burst in turn */
    SITE_LIGHT,        /* no I/O */
    SITE_KINDS,
};

struct site_options {
    uint32_t seed; /* from 1 */
    const char *filesystem;
    int osts;
    double ost_capacity_bytes_per_s;
    int64_t start_s;
    int64_t duration_s;
    int64_t step_s;
    bool scattered;            /* a burst lands on any OSTs, rather than on consecutive ones */
    bool background;           /* traffic that belongs to no job */
    double widest_share;       /* of the OSTs, for one burst */
    double light_runs_per_day; /* of each light application */
    /* Applications of each kind. SITE_PROPORTIONAL keeps the default ratio to the heavy ones. */
    int apps[SITE_KINDS];
    /* Keys for the first heavy applications, of which there are then at least as many. */
    const struct appkey *keys;
    size_t key_count;
};

/* Times and rates are those without contention. They are 0 for an application without I/O,
 * and a streamer has only its rate. */
struct site_app {
    struct appkey key;
    enum site_kind kind;
    int runs; /* 0 for a light application, whose runs come at random */
    int quiet_runs;
    double run_s; /* of a typical run */
    double period_s;
    double compute_s;   /* the silence before each burst */
    double burst_bytes; /* the mean, where volumes differ */
    double burst_bytes_per_s;
    int footprint;
    double volumes_bytes[SITE_MAX_VOLUMES]; /* the bursts in turn, where they differ */
    int volume_count;
    double startup_read_bytes;     /* at burst_bytes_per_s */
    const struct site_app *shadow; /* the application that runs inside this one's runs, or NULL */
};

struct site;

/* Five days of 32 OSTs at 5 s, with 12 heavy and 300 light applications. */
struct site_options site_defaults(void);

/* Fails, naming the option, for options that make no site. */
int site_check(const struct site_options *options, struct error *err);

/* Draws the applications. Keeps no pointer into `options`. */
struct site *site_create(const struct site_options *options, struct error *err);

/* Accepts NULL. */
void site_destroy(struct site *site);

const struct site_app *site_apps(const struct site *site, size_t *count);

/* Streams the whole history: every OST's counters at every step, in order of time, and each job
 * once, finished, in no particular order. Every call streams the same records. */
int site_stream(const struct site *site, const struct record_sink *sink, struct error *err);

/* The kind's name in truth.json. */
const char *site_kind_name(enum site_kind kind);
