/* Tries a claim on the application's runs, and then on like spans at other times. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "miner/attribution/claim.h"
#include "miner/math/median.h"
#include "miner/method.h"

#define CONTROLS 256
#define SHOWN_SHARE 0.3 /* of all runs, however many are obscured */
#define LEAST_CONFIDENCE 0.95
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

static void look_at_runs(struct subject *subject, struct claim *claim)
{
    double onsets_s[CLAIM_MAX_RUNS];
    size_t onset_count = 0;

    for (const struct run *run = subject->runs; run < subject->runs + subject->run_count; run++) {
        struct sighting sighting = {.members = &claim->members, .onset_s = NAN};
        size_t had = claim->members.count;
        enum sight sight = look(subject, claim, run, &sighting);

        claim->runs[sight]++;
        if (sight != SIGHT_SHOWN) {
            claim->members.count = had;
            continue;
        }
        claim->hidden += sighting.hidden;
        claim->missing += sighting.missing;
        claim->shown_s += run->end_s - run->start_s;
        claim->job_time_s += run->job_time_s;
        if (!isnan(sighting.onset_s))
            onsets_s[onset_count++] = sighting.onset_s;
    }
    claim->examined_runs = (int)subject->run_count;
    sum_up_onsets(claim, onsets_s, onset_count);
}

/* Moves the runs about, evenly and always in the same way, within the sampled time near them. The
 * share errs upward by one span (Phipson and Smyth 2010). */
static double control_share(struct subject *subject, struct claim *claim)
{
    const struct event_list *known = &subject->events->of[EVENT_KNOWN];
    const struct event *last = event_list_end(known) - 1;
    size_t had = claim->members.count;
    int tried = 0, shown = 0;

    for (size_t i = 0; i < CONTROLS; i++) {
        struct run span = subject->runs[i % subject->run_count];
        struct sighting sighting = {.members = &claim->members};
        double length_s = span.end_s - span.start_s;
        double from_s = fmax(known->items->start_s, span.start_s - CLAIM_CONTROL_REACH_S);
        double to_s =
            fmin(last->start_s + last->length_s - length_s, span.start_s + CLAIM_CONTROL_REACH_S);

        span.start_s = from_s + (to_s - from_s) * fmod((double)(i + 1) * GOLDEN_RATIO, 1);
        span.end_s = span.start_s + length_s;
        if (events_known_s(subject->events, span.start_s, span.end_s) <
            CLAIM_KNOWN_SHARE * length_s)
            continue;
        tried++;
        shown += look(subject, claim, &span, &sighting) == SIGHT_SHOWN;
        claim->members.count = had;
    }
    return (shown + 1.0) / (tried + 1.0);
}

void claim_try(struct subject *subject, struct claim *claim)
{
    look_at_runs(subject, claim);

    int shown = claim->runs[SIGHT_SHOWN];

    claim->verdict = VERDICT_UNSUPPORTED;
    if (shown < 2 || shown < SHOWN_SHARE * claim->examined_runs ||
        !miner_has_support(subject->settings, shown,
                           claim->examined_runs - claim->runs[SIGHT_OBSCURED]))
        return;
    claim->control_share = control_share(subject, claim);
    claim->chance = gsl_cdf_binomial_Q((unsigned)shown - 1, claim->control_share,
                                       (unsigned)claim->examined_runs);
    /* The odds against it are the number of claims on this site that would do as well by luck. */
    claim->confidence = fmin(MOST_CONFIDENCE, 1 / (1 + claim->chance * subject->trials));
    claim->verdict = claim->confidence >= LEAST_CONFIDENCE ? VERDICT_UPHELD : VERDICT_CHANCE;
}
