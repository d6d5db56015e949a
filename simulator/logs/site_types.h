/* A generated site's options and applications. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/appkey.h"
#include "common/error.h"
#include "common/records.h"
#include "common/target.h"
#include "simulator/random.h"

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

/* A benchmark ends with this much silence. */
#define SITE_BENCHMARK_TAIL_S 20.0

struct site {
    struct site_options options; /* with every count resolved, and no keys */
    char filesystem[FILESYSTEM_NAME_SIZE];
    double time_scale;     /* below 1 in a site too short for runs of the usual length */
    struct site_app *apps; /* ordered by kind */
    size_t app_count;
};

/* Streams of random numbers. */
enum site_draw {
    SITE_DRAW_APPS,
    SITE_DRAW_RUNS,
    SITE_DRAW_LIGHT,
    SITE_DRAW_TRAFFIC,
    SITE_DRAW_NOISE
};
