/* Tries a claim on the application's runs, and then on like spans at other times. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "miner/attribution/candidate.h"
#include "miner/math/median.h"
#include "miner/method.h"

#define CONTROLS 256
#define STRICT_MERIT 1.25
#define FEWEST_PER_RUN 2.4 /* bursts, on average */
#define HIDDEN_TRIALS 30
#define SPARSE_SHARE 0.3
#define PLAUSIBLE_CHANCE 1e-3
#define SHOWN_SHARE 0.3   /* of all runs, however many are obscured */
#define FALLING_SHARE 0.3 /* of a stream's runs must show its fall */
#define LATE_MEMBERS_SHARE 0.05
#define MOST_CONFIDENCE 0.999 /* the model of chance deserves no more */
#define GOLDEN_RATIO 0.6180339887498949

static enum sight look(struct subject *subject, const struct claim *claim, const struct run *span,
                       struct sighting *sighting)
{
    if (claim->habit == HABIT_TRAIN)
        return train_sight(subject, claim, span, sighting);
    return anchor_sight(subject, claim, span, sighting);
}

static void sum_up_onsets(struct claim *claim, double *onsets_s, size_t count)
{
    claim->onset_s = median_of(onsets_s, count);
    for (size_t i = 0; i < count; i++)
        onsets_s[i] = fabs(onsets_s[i] - claim->onset_s);
    claim->onset_spread_s = count >= 3 ? median_of(onsets_s, count) : NAN;
}

static int count_late(const struct picks *members, size_t first, const struct run *run)
{
    double from_s = run->end_s - CLAIM_LATE_SHARE * (run->end_s - run->start_s);
    int late = 0;

    for (size_t i = first; i < members->count; i++)
        late += members->items[i]->start_s >= from_s;
    return late;
}

/* Lists the strengths of the runs that show it. */
static void look_at_runs(struct subject *subject, struct claim *claim, bool quick,
                         double *strengths)
{
    double onsets_s[CLAIM_MAX_RUNS];
    size_t onset_count = 0;

    for (const struct run *run = subject->runs; run < subject->runs + subject->run_count; run++) {
        struct sighting sighting = {.quick = quick, .members = &claim->members, .onset_s = NAN};
        size_t had = claim->members.count;
        enum sight sight = look(subject, claim, run, &sighting);

        claim->runs[sight]++;
        if (sight != SIGHT_SHOWN) {
            claim->members.count = had;
            continue;
        }
        *strengths++ = sighting.strength;
        claim->hidden += sighting.hidden;
        claim->missing += sighting.missing;
        claim->late += count_late(&claim->members, had, run);
        claim->shown_s += run->end_s - run->start_s;
        claim->job_time_s += run->job_time_s;
        claim->fewest_jobs =
            fmin(claim->most_jobs > 0 ? claim->fewest_jobs : INFINITY, run_concurrency(run));
        claim->most_jobs = fmax(claim->most_jobs, run_concurrency(run));
        if (!isnan(sighting.onset_s))
            onsets_s[onset_count++] = sighting.onset_s;
    }
    claim->examined_runs = (int)subject->run_count;
    sum_up_onsets(claim, onsets_s, onset_count);
}

/* The strengths of those spans at other times that show the claim. */
struct controls {
    int tried;
    int shown;
    double strengths[CONTROLS];
};

static double running_share(const struct subject *subject)
{
    const struct run *last = &subject->runs[subject->run_count - 1];
    double running_s = 0;

    for (const struct run *run = subject->runs; run <= last; run++)
        running_s += run->end_s - run->start_s;
    return running_s / events_known_s(subject->events,
                                      subject->runs->start_s - CLAIM_CONTROL_REACH_S,
                                      last->end_s + CLAIM_CONTROL_REACH_S);
}

/* Moves the runs about, evenly and always in the same way, within the sampled time near them.
 * Its own runs are left out, unless they fill so much of the time that too little else remains. */
static void look_at_controls(struct subject *subject, struct claim *claim,
                             struct controls *controls)
{
    const struct event_list *known = &subject->events->of[EVENT_KNOWN];
    const struct event *last = event_list_end(known) - 1;
    size_t had = claim->members.count;
    bool is_sparse = running_share(subject) < SPARSE_SHARE;

    for (size_t i = 0; i < CONTROLS; i++) {
        struct run span = subject->runs[i % subject->run_count];
        struct sighting sighting = {.quick = true, .members = &claim->members};
        double length_s = span.end_s - span.start_s;
        double from_s = fmax(known->items->start_s, span.start_s - CLAIM_CONTROL_REACH_S);
        double to_s =
            fmin(last->start_s + last->length_s - length_s, span.start_s + CLAIM_CONTROL_REACH_S);

        span.start_s = from_s + (to_s - from_s) * fmod((double)(i + 1) * GOLDEN_RATIO, 1);
        span.end_s = span.start_s + length_s;
        if (events_known_s(subject->events, span.start_s, span.end_s) <
            CLAIM_KNOWN_SHARE * length_s)
            continue;
        if (is_sparse && run_at(subject->app, span.start_s + length_s / 2))
            continue;
        controls->tried++;
        if (look(subject, claim, &span, &sighting) == SIGHT_SHOWN)
            controls->strengths[controls->shown++] = sighting.strength;
        claim->members.count = had;
    }
}

static int count_from(const double *strengths, int count, double least)
{
    int found = 0;

    for (int i = 0; i < count; i++)
        found += strengths[i] >= least;
    return found;
}

/* A binomial test at each run's strength; the best of them is doubled, for having been chosen. The
 * controls' share errs upward by two spans, so that it is never 0. */
static void weigh_chance(struct subject *subject, struct claim *claim, const double *strengths)
{
    struct controls controls = {0};
    int shown = claim->runs[SIGHT_SHOWN];

    look_at_controls(subject, claim, &controls);
    claim->chance = 1;
    claim->control_share = (controls.shown + 1.0) / (controls.tried + 1);
    for (int i = 0; i < shown; i++) {
        int runs = count_from(strengths, shown, strengths[i]);
        double share = (count_from(controls.strengths, controls.shown, strengths[i]) + 2.0) /
                       (controls.tried + 2);

        claim->chance = fmin(claim->chance, 2 * gsl_cdf_binomial_Q((unsigned)runs - 1, share,
                                                                   (unsigned)claim->examined_runs));
    }
}

/* A train that is mostly hidden fits far more shapes and periods than one in plain sight. */
static double trials(const struct subject *subject, const struct claim *claim)
{
    bool mostly_hidden = 2 * (int)claim->members.count < claim->hidden + claim->missing;

    return subject->trials * (mostly_hidden ? HIDDEN_TRIALS : 1);
}

/* A strict shape is preferred unless the loose one explains clearly more. */
static double merit(const struct claim *claim)
{
    double osts = -claim->missing * claim->shape.footprint;

    for (size_t i = 0; i < claim->members.count; i++)
        osts += claim->members.items[i]->footprint;
    return osts * (claim->shape.strict ? STRICT_MERIT : 1);
}

/* Some period fits any two bursts, so a train needs more. */
static bool is_often_shown(const struct claim *claim)
{
    int shown = claim->runs[SIGHT_SHOWN];

    return shown >= fmax(2, SHOWN_SHARE * claim->examined_runs) &&
           (claim->habit != HABIT_TRAIN || (double)claim->members.count >= FEWEST_PER_RUN * shown);
}

/* Other traffic may hide the end of one run, but not of all. What only starts with the runs may be
 * started by the same clock or the same script. */
static bool ends_with_the_runs(const struct claim *claim)
{
    double members = (double)claim->members.count;

    if (claim->habit == HABIT_STREAM)
        return members - claim->hidden >= FALLING_SHARE * members;
    return claim->habit == HABIT_STARTUP || claim->late >= LATE_MEMBERS_SHARE * members;
}

/* Most claims fail at a glance, which saves telling obscured runs from those without it. */
void claim_try(struct subject *subject, struct claim *claim)
{
    double strengths[CLAIM_MAX_RUNS] = {0};

    claim->verdict = VERDICT_UNSUPPORTED;

    struct claim untried = *claim;

    look_at_runs(subject, claim, true, strengths);
    if (!is_often_shown(claim))
        return;
    untried.members = claim->members;
    untried.members.count = 0;
    *claim = untried;
    look_at_runs(subject, claim, false, strengths);
    if (!is_often_shown(claim) ||
        !miner_has_support(subject->settings, claim->runs[SIGHT_SHOWN],
                           claim->examined_runs - claim->runs[SIGHT_OBSCURED]))
        return;
    claim->verdict = VERDICT_UNTIED;
    if (!ends_with_the_runs(claim))
        return;
    weigh_chance(subject, claim, strengths);
    /* The odds against it are the number of claims on this site that would do as well by luck. */
    claim->confidence = fmin(MOST_CONFIDENCE, 1 / (1 + claim->chance * trials(subject, claim)));
    claim->verdict = claim->chance <= PLAUSIBLE_CHANCE ? VERDICT_PLAUSIBLE : VERDICT_CHANCE;
    claim->merit = merit(claim);
}
