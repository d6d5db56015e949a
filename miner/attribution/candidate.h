/* A candidate: some events that may be one application's, and the result of testing that. */
#pragma once

#include "common/settings.h"
#include "miner/attribution/shape.h"

#define CANDIDATE_MAX_RUNS 32 /* the newest are examined */
#define CANDIDATE_LATE_SHARE 0.35

enum io_kind {
    IO_TRAIN,   /* bursts all through a run */
    IO_STARTUP, /* one read as a run starts */
};

/* What one span of time says of a candidate. */
enum presence {
    PRESENCE_SHOWN,
    PRESENCE_OBSCURED, /* other traffic, a gap or its shortness leaves it open */
    PRESENCE_ABSENT,   /* from much of it */
    PRESENCE_OUTLASTS, /* the bursts go on before or after it */
    PRESENCES,
};

/* In rising order of success. */
enum outcome {
    OUTCOME_NONE,
    OUTCOME_UNSUPPORTED,
    OUTCOME_NO_END, /* it starts with the runs, but is not seen to end with them */
    OUTCOME_CHANCE,
    OUTCOME_LOST,
    OUTCOME_AMBIGUOUS,
    OUTCOME_PLAUSIBLE, /* conflicts with others are still to be resolved */
    OUTCOME_ACCEPTED,
};

struct candidate {
    size_t app; /* in the run log */
    struct shape shape;
    double period_s; /* of a train; 0 if it keeps none */
    enum io_kind io_kind;
    enum outcome outcome;
    size_t other; /* the application to which it lost, or with which it tied */
    int examined_runs;
    int runs[PRESENCES];
    /* These nine are of the runs that show it. */
    struct selection members;
    int hidden;  /* bursts that were due, where other traffic could hold them */
    int missing; /* those that were due and are plainly not there */
    int late;    /* members in the last CANDIDATE_LATE_SHARE of their run */
    double shown_s;
    double job_time_s;
    double fewest_jobs; /* at once, in one run */
    double most_jobs;
    double onset_s; /* from a run's start to its first member */
    double onset_spread_s;
    double control_share; /* of like spans at other times, those that show it */
    double chance;        /* of so many runs showing it by chance */
    double confidence;
    double score; /* the OSTs of its members, less those of the missing */
    size_t round; /* in which it was accepted */
};

/* Whether several jobs ran at once in the runs that show it. */
static inline bool candidate_has_tasks(const struct candidate *candidate)
{
    return candidate->job_time_s > 1.5 * candidate->shown_s;
}

/* One application's examined runs on one file system. */
struct app_exam {
    const struct events *events;
    const struct miner_settings *settings;
    const struct app_runs *app;
    struct run runs[CANDIDATE_MAX_RUNS]; /* oldest first */
    size_t run_count;
    double tests;             /* about how many candidates are tested on the whole site */
    struct selection scratch; /* its owner checks `failed` */
};

struct span_match {
    bool quick;                /* given: it matters only whether the span shows it */
    struct selection *members; /* is appended to; by a train, whatever the result */
    int hidden;
    int missing;
    double strength; /* of one that shows it: higher the more of it was seen */
    double onset_s;  /* NAN if the first may have been hidden */
};

/* Job and storage clocks may differ by this much, besides a sampling step. */
#define CANDIDATE_CLOCK_SLACK_S 10.0

/* Chance is measured within this time of each run. */
#define CANDIDATE_CONTROL_REACH_S (3 * 86400.0)

/* A run is examined if at least this share of it was sampled. */
#define CANDIDATE_KNOWN_SHARE 0.5

/* These judge the candidate on `span`: a run, or the like at another time. */
enum presence train_presence(struct app_exam *exam, const struct candidate *candidate,
                             const struct run *span, struct span_match *match);
enum presence startup_presence(const struct app_exam *exam, const struct candidate *candidate,
                               const struct run *span, struct span_match *match);

/* Moves a seed to the middle of the runs' bursts near it, and looks for their period. False if
 * there are none. */
bool train_fit(struct app_exam *exam, struct candidate *candidate);

/* How far a burst may stray after so many periods. */
double train_tolerance_s(const struct candidate *candidate, double periods);

/* Whether `later` comes 1 to `most` periods after `earlier`. */
bool train_in_phase(const struct candidate *candidate, const struct ost_event *earlier,
                    const struct ost_event *later, int most);

/* Of the members of `other` that have one of `candidate` near, the share that is in phase with it.
 */
double train_share_in_phase(const struct candidate *candidate, const struct candidate *other);

/* The period of `bursts`, which lie in the exam's runs; or 0. */
double period_find(const struct app_exam *exam, const struct shape *shape,
                   const struct selection *bursts);

/* Gives a start-up read, whose shape has only its kind, the shape that most runs show.
 * False if there is none. */
bool startup_fit(struct app_exam *exam, struct candidate *candidate);

/* Judges the candidate on the runs and against chance. Free its members' items afterwards. */
void candidate_test(struct app_exam *exam, struct candidate *candidate);
