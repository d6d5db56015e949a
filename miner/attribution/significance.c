/* Tests a candidate on the application's runs, and then on like spans at other times. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "miner/attribution/candidate.h"
#include "miner/math/median.h"
#include "miner/method.h"

#define CONTROLS 256
#define STRICT_SCORE 1.25
#define FEWEST_PER_RUN 2.4 /* bursts, on average */
#define HIDDEN_TESTS 30
#define SPARSE_SHARE 0.3
#define PLAUSIBLE_CHANCE 1e-3
#define SHOWN_SHARE 0.3 /* of all runs, however many are obscured */
#define LATE_MEMBERS_SHARE 0.05
#define GOLDEN_RATIO 0.6180339887498949

static enum presence match_span(struct app_exam *exam, const struct candidate *candidate,
                                const struct run *span, struct span_match *match)
{
    if (candidate->io_kind == IO_TRAIN)
        return train_presence(exam, candidate, span, match);
    return startup_presence(exam, candidate, span, match);
}

static void sum_up_onsets(struct candidate *candidate, double *onsets_s, size_t count)
{
    candidate->onset_s = median_of(onsets_s, count);
    for (size_t i = 0; i < count; i++)
        onsets_s[i] = fabs(onsets_s[i] - candidate->onset_s);
    candidate->onset_spread_s = count >= 3 ? median_of(onsets_s, count) : NAN;
}

static int count_late(const struct selection *members, size_t first, const struct run *run)
{
    double from_s = run->end_s - CANDIDATE_LATE_SHARE * (run->end_s - run->start_s);
    int late = 0;

    for (size_t i = first; i < members->count; i++)
        late += members->items[i]->start_s >= from_s;
    return late;
}

/* Lists the strengths of the runs that show it. */
static void match_runs(struct app_exam *exam, struct candidate *candidate, bool quick,
                       double *strengths)
{
    double onsets_s[CANDIDATE_MAX_RUNS];
    size_t onset_count = 0;

    for (const struct run *run = exam->runs; run < exam->runs + exam->run_count; run++) {
        struct span_match match = {.quick = quick, .members = &candidate->members, .onset_s = NAN};
        size_t had = candidate->members.count;
        enum presence presence = match_span(exam, candidate, run, &match);

        candidate->runs[presence]++;
        if (presence != PRESENCE_SHOWN) {
            candidate->members.count = had;
            continue;
        }
        *strengths++ = match.strength;
        candidate->hidden += match.hidden;
        candidate->missing += match.missing;
        candidate->late += count_late(&candidate->members, had, run);
        candidate->shown_s += run->end_s - run->start_s;
        candidate->job_time_s += run->job_time_s;
        candidate->fewest_jobs = fmin(candidate->most_jobs > 0 ? candidate->fewest_jobs : INFINITY,
                                      run_concurrency(run));
        candidate->most_jobs = fmax(candidate->most_jobs, run_concurrency(run));
        if (!isnan(match.onset_s))
            onsets_s[onset_count++] = match.onset_s;
    }
    candidate->examined_runs = (int)exam->run_count;
    sum_up_onsets(candidate, onsets_s, onset_count);
}

/* The strengths of those spans at other times that show the candidate. */
struct controls {
    int tried;
    int shown;
    double strengths[CONTROLS];
};

static double running_share(const struct app_exam *exam)
{
    const struct run *last = &exam->runs[exam->run_count - 1];
    double running_s = 0;

    for (const struct run *run = exam->runs; run <= last; run++)
        running_s += run->end_s - run->start_s;
    return running_s / events_known_s(exam->events, exam->runs->start_s - CANDIDATE_CONTROL_REACH_S,
                                      last->end_s + CANDIDATE_CONTROL_REACH_S);
}

/* Moves the runs about, evenly and always in the same way, within the sampled time near them.
 * Its own runs are left out, unless they fill so much of the time that too little else remains. */
static void match_controls(struct app_exam *exam, struct candidate *candidate,
                           struct controls *controls)
{
    const struct event_list *known = &exam->events->of[EVENT_KNOWN];
    const struct ost_event *last = event_list_end(known) - 1;
    size_t had = candidate->members.count;
    bool is_sparse = running_share(exam) < SPARSE_SHARE;

    for (size_t i = 0; i < CONTROLS; i++) {
        struct run span = exam->runs[i % exam->run_count];
        struct span_match match = {.quick = true, .members = &candidate->members};
        double length_s = span.end_s - span.start_s;
        double from_s = fmax(known->items->start_s, span.start_s - CANDIDATE_CONTROL_REACH_S);
        double to_s = fmin(last->start_s + last->length_s - length_s,
                           span.start_s + CANDIDATE_CONTROL_REACH_S);

        span.start_s = from_s + (to_s - from_s) * fmod((double)(i + 1) * GOLDEN_RATIO, 1);
        span.end_s = span.start_s + length_s;
        if (events_known_s(exam->events, span.start_s, span.end_s) <
            CANDIDATE_KNOWN_SHARE * length_s)
            continue;
        if (is_sparse && run_at(exam->app, span.start_s + length_s / 2))
            continue;
        controls->tried++;
        if (match_span(exam, candidate, &span, &match) == PRESENCE_SHOWN)
            controls->strengths[controls->shown++] = match.strength;
        candidate->members.count = had;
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
static void compute_chance(struct app_exam *exam, struct candidate *candidate,
                           const double *strengths)
{
    struct controls controls = {0};
    int shown = candidate->runs[PRESENCE_SHOWN];

    match_controls(exam, candidate, &controls);
    candidate->chance = 1;
    candidate->control_share = (controls.shown + 1.0) / (controls.tried + 1);
    for (int i = 0; i < shown; i++) {
        int runs = count_from(strengths, shown, strengths[i]);
        double share = (count_from(controls.strengths, controls.shown, strengths[i]) + 2.0) /
                       (controls.tried + 2);

        candidate->chance =
            fmin(candidate->chance, 2 * gsl_cdf_binomial_Q((unsigned)runs - 1, share,
                                                           (unsigned)candidate->examined_runs));
    }
}

/* A train that is mostly hidden fits far more shapes and periods than one that is visible. */
static double tests(const struct app_exam *exam, const struct candidate *candidate)
{
    bool mostly_hidden = 2 * (int)candidate->members.count < candidate->hidden + candidate->missing;

    return exam->tests * (mostly_hidden ? HIDDEN_TESTS : 1);
}

/* A strict shape is preferred unless the loose one explains clearly more. */
static double score(const struct candidate *candidate)
{
    double osts = -candidate->missing * candidate->shape.footprint;

    for (size_t i = 0; i < candidate->members.count; i++)
        osts += candidate->members.items[i]->footprint;
    return osts * (candidate->shape.strict ? STRICT_SCORE : 1);
}

/* Some period fits any two bursts, so a train needs more. */
static bool is_often_shown(const struct candidate *candidate)
{
    int shown = candidate->runs[PRESENCE_SHOWN];

    return shown >= fmax(2, SHOWN_SHARE * candidate->examined_runs) &&
           (candidate->io_kind != IO_TRAIN ||
            (double)candidate->members.count >= FEWEST_PER_RUN * shown);
}

/* Other traffic may hide the end of one run, but not of all. What only starts with the runs may be
 * started by the same clock or the same script. */
static bool ends_with_the_runs(const struct candidate *candidate)
{
    double members = (double)candidate->members.count;

    return candidate->io_kind == IO_STARTUP || candidate->late >= LATE_MEMBERS_SHARE * members;
}

/* Most candidates fail the quick test, which saves telling obscured runs from those without it. */
void candidate_test(struct app_exam *exam, struct candidate *candidate)
{
    double strengths[CANDIDATE_MAX_RUNS] = {0};

    candidate->outcome = OUTCOME_UNSUPPORTED;

    struct candidate untried = *candidate;

    match_runs(exam, candidate, true, strengths);
    if (!is_often_shown(candidate))
        return;
    untried.members = candidate->members;
    untried.members.count = 0;
    *candidate = untried;
    match_runs(exam, candidate, false, strengths);
    if (!is_often_shown(candidate) ||
        !miner_has_support(exam->settings, candidate->runs[PRESENCE_SHOWN],
                           candidate->examined_runs - candidate->runs[PRESENCE_OBSCURED]))
        return;
    candidate->outcome = OUTCOME_NO_END;
    if (!ends_with_the_runs(candidate))
        return;
    compute_chance(exam, candidate, strengths);
    candidate->confidence = miner_confidence(candidate->chance, tests(exam, candidate));
    candidate->outcome = candidate->chance <= PLAUSIBLE_CHANCE ? OUTCOME_PLAUSIBLE : OUTCOME_CHANCE;
    candidate->score = score(candidate);
}
