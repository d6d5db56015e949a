/* The claim that some events are one application's, and how it fared. */
#pragma once

#include "common/settings.h"
#include "miner/attribution/shape.h"

#define CLAIM_MAX_RUNS 32 /* the newest are examined */
#define CLAIM_LATE_SHARE 0.35

enum habit {
    HABIT_TRAIN,   /* bursts all through a run */
    HABIT_STREAM,  /* a flow that rises as a run starts and falls as it ends */
    HABIT_STARTUP, /* one read as a run starts */
};

/* What one span of time says of a claim. */
enum sight {
    SIGHT_SHOWN,
    SIGHT_OBSCURED, /* other traffic, a gap or its shortness leaves it open */
    SIGHT_ABSENT,   /* from much of it */
    SIGHT_OUTLASTS, /* the bursts go on before or after it */
    SIGHTS,
};

/* In rising order of success. */
enum verdict {
    VERDICT_NONE,
    VERDICT_UNSUPPORTED,
    VERDICT_UNTIED, /* it starts with the runs, but is not seen to end with them */
    VERDICT_CHANCE,
    VERDICT_LOST,
    VERDICT_AMBIGUOUS,
    VERDICT_PLAUSIBLE, /* it goes into the contest */
    VERDICT_UPHELD,
};

struct claim {
    size_t app; /* in the run log */
    struct shape shape;
    double period_s; /* of a train; 0 if it keeps none */
    enum habit habit;
    enum verdict verdict;
    size_t rival; /* the application to which it lost, or with which it tied */
    int examined_runs;
    int runs[SIGHTS];
    /* These nine are of the runs that show it. */
    struct picks members;
    int hidden;  /* bursts that were due, where other traffic could hold them */
    int missing; /* those that were due and are plainly not there */
    int late;    /* members in the last CLAIM_LATE_SHARE of their run */
    double shown_s;
    double job_time_s;
    double fewest_jobs; /* at once, in one run */
    double most_jobs;
    double onset_s; /* from a run's start to its first member */
    double onset_spread_s;
    double control_share; /* of like spans at other times, those that show it */
    double chance;        /* of so many runs showing it by luck */
    double confidence;
    double merit; /* the OSTs of its members, less those of the missing */
    size_t round; /* of the contest, in which it was upheld */
};

/* Whether several jobs ran at once in the runs that show it. */
static inline bool claim_has_tasks(const struct claim *claim)
{
    return claim->job_time_s > 1.5 * claim->shown_s;
}

/* One application's examined runs on one file system. */
struct subject {
    const struct events *events;
    const struct miner_settings *settings;
    const struct app_runs *app;
    struct run runs[CLAIM_MAX_RUNS]; /* oldest first */
    size_t run_count;
    double trials;        /* about how many claims are tried on the whole site */
    struct picks scratch; /* its owner checks `failed` */
};

struct sighting {
    bool quick;            /* given: it matters only whether the span shows it */
    struct picks *members; /* is appended to; by a train, whatever the sight */
    int hidden;
    int missing;
    double strength; /* of one that shows it: higher the more of it was seen */
    double onset_s;  /* NAN if the first may have been hidden */
};

/* Job and storage clocks may differ by this much, besides a sampling step. */
#define CLAIM_CLOCK_SLACK_S 10.0

/* Chance is measured within this time of each run. */
#define CLAIM_CONTROL_REACH_S (3 * 86400.0)

/* A run is examined if at least this share of it was sampled. */
#define CLAIM_KNOWN_SHARE 0.5

/* These judge the claim on `span`: a run, or the like at another time. */
enum sight train_sight(struct subject *subject, const struct claim *claim, const struct run *span,
                       struct sighting *sighting);
enum sight anchor_sight(const struct subject *subject, const struct claim *claim,
                        const struct run *span, struct sighting *sighting);

/* Moves a seed to the middle of the runs' bursts near it, and looks for their period. False if
 * there are none. */
bool train_fit(struct subject *subject, struct claim *claim);

/* How far a burst may stray after so many periods. */
double train_tolerance_s(const struct claim *claim, double periods);

/* Whether `later` comes 1 to `most` periods after `earlier`. */
bool train_in_phase(const struct claim *claim, const struct event *earlier,
                    const struct event *later, int most);

/* Of the members of `other` that have one of `claim` near, the share that keeps its beat. */
double train_share_on_beat(const struct claim *claim, const struct claim *other);

/* The period of `bursts`, which lie in the subject's runs; or 0. */
double period_find(const struct subject *subject, const struct shape *shape,
                   const struct picks *bursts);

/* Gives a stream or a start-up read, whose shape has only its kind, the shape that most runs show.
 * False if there is none. */
bool anchor_fit(struct subject *subject, struct claim *claim);

/* Judges the claim on the runs and against chance. Free its members' items afterwards. */
void claim_try(struct subject *subject, struct claim *claim);
