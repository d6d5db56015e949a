/* Whether a train of bursts fills a span of time, and begins and ends with it. */
#include <math.h>

#include "miner/attribution/claim.h"

#define JITTER 0.07        /* of one period */
#define LINK_PERIODS 4     /* bursts further apart say nothing of each other's phase */
#define MISSING_SHARE 0.25 /* of the bursts that were due */
#define SEEN_SHARE 0.15
/* For bursts without a period. */
#define FEWEST_IRREGULAR 5
#define LONGEST_SILENCE 0.3 /* of the span */

static double tolerance_s(const struct claim *claim, double periods)
{
    return JITTER * claim->period_s * sqrt(periods) + 0.8 * claim->shape.step_s;
}

/* A burst in between was hidden by a collision, which may have doubled its length. */
bool train_in_phase(const struct claim *claim, const struct event *earlier,
                    const struct event *later, int most)
{
    double gap_s = later->start_s - earlier->start_s;
    double stretch_s = fmax(0, earlier->length_s - claim->shape.length_s);

    for (int periods = 1; periods <= most; periods++) {
        double late_s = gap_s - periods * claim->period_s, within_s = tolerance_s(claim, periods);

        if (late_s < -within_s)
            return false;
        if (late_s <= within_s + stretch_s + (periods - 1) * claim->shape.length_s)
            return true;
    }
    return false;
}

static const struct event_list *bursts_of(const struct subject *subject, const struct claim *claim)
{
    return &subject->events->of[claim->shape.kind];
}

static void pick_matches(const struct subject *subject, const struct claim *claim, double from_s,
                         double to_s, struct picks *picks)
{
    EVENTS_EACH(burst, bursts_of(subject, claim), from_s, to_s)
        if (shape_matches(&claim->shape, burst))
            picks_add(picks, burst);
}

static bool pick_in_runs(struct subject *subject, const struct claim *claim)
{
    subject->scratch.count = 0;
    for (size_t i = 0; i < subject->run_count; i++)
        pick_matches(subject, claim, subject->runs[i].start_s, subject->runs[i].end_s,
                     &subject->scratch);
    return subject->scratch.count > 0;
}

bool train_fit(struct subject *subject, struct claim *claim)
{
    bool strict = claim->shape.strict;

    for (int round = 0; round < 3; round++) {
        /* A seed has no length yet. */
        claim->shape.strict = strict && round > 0;
        if (!pick_in_runs(subject, claim))
            return false;
        shape_fit(&claim->shape, &subject->scratch);
    }
    claim->period_s = period_find(subject, &claim->shape, &subject->scratch);
    return true;
}

/* Whether a burst could lie unseen in [from_s, to_s). */
static bool may_hide(const struct subject *subject, const struct claim *claim, double from_s,
                     double to_s)
{
    EVENTS_EACH(burst, bursts_of(subject, claim), from_s - EVENT_LONGEST_BURST_S, to_s)
        if (burst->start_s + burst->length_s > from_s && shape_may_hide_in(&claim->shape, burst))
            return true;
    return events_known_s(subject->events, from_s, to_s) < to_s - from_s - claim->shape.step_s / 2;
}

/* Counts a burst that was due at `time_s`, `periods` from the nearest that was seen. */
static void count_due(const struct subject *subject, const struct claim *claim, double time_s,
                      double periods, struct sighting *sighting)
{
    double within_s = tolerance_s(claim, periods) + (periods - 1) * claim->shape.length_s / 2;

    within_s = fmin(within_s, claim->period_s / 2);
    if (may_hide(subject, claim, time_s - within_s, time_s + claim->shape.length_s + within_s))
        sighting->hidden++;
    else
        sighting->missing++;
}

static void count_unseen(const struct subject *subject, const struct claim *claim,
                         const struct run *span, const struct event *const *seen, size_t count,
                         struct sighting *sighting)
{
    double period_s = claim->period_s, first_s = seen[0]->start_s,
           last_s = seen[count - 1]->start_s;

    for (int k = 1; first_s - k * period_s >= span->start_s; k++)
        count_due(subject, claim, first_s - k * period_s, k, sighting);
    sighting->onset_s = sighting->hidden ? NAN : first_s - span->start_s;
    for (size_t i = 1; i < count; i++) {
        double gap_s = seen[i]->start_s - seen[i - 1]->start_s;
        int periods = (int)(gap_s / period_s + 0.3);

        for (int k = 1; k < periods; k++)
            count_due(subject, claim, seen[i - 1]->start_s + gap_s * k / periods,
                      fmin(k, periods - k), sighting);
    }
    for (int k = 1; last_s + k * period_s + claim->shape.length_s <= span->end_s; k++)
        count_due(subject, claim, last_s + k * period_s, k, sighting);
}

/* Whether the train goes on in [from_s, to_s), beyond `edge`. The application's own next run may
 * be there, so that counts only if it keeps the beat exactly. */
static bool goes_on(const struct subject *subject, const struct claim *claim,
                    const struct event *edge, double from_s, double to_s)
{
    int far = 0;

    EVENTS_EACH(burst, bursts_of(subject, claim), from_s, to_s) {
        const struct event *earlier = burst < edge ? burst : edge;
        const struct event *later = burst < edge ? edge : burst;

        if (!shape_matches(&claim->shape, burst))
            continue;
        if (train_in_phase(claim, earlier, later, 1))
            return true;
        if (run_at(subject->app, burst->start_s))
            continue;
        if (train_in_phase(claim, earlier, later, 2) || ++far == 2)
            return true;
    }
    return false;
}

/* Keeps the matches that keep the beat with another. */
static void pick_linked(const struct claim *claim, const struct picks *matches,
                        struct picks *linked)
{
    const struct event *const *items = matches->items;
    double reach_s = (LINK_PERIODS + 1) * claim->period_s;

    for (size_t i = 0; i < matches->count; i++) {
        bool found = false;

        for (size_t j = i; !found && j-- > 0 && items[i]->start_s - items[j]->start_s < reach_s;)
            found = train_in_phase(claim, items[j], items[i], LINK_PERIODS);
        for (size_t j = i + 1;
             !found && j < matches->count && items[j]->start_s - items[i]->start_s < reach_s; j++)
            found = train_in_phase(claim, items[i], items[j], LINK_PERIODS);
        if (found)
            picks_add(linked, items[i]);
    }
}

/* For a span with no train in it: whether other traffic could hide one. */
static enum sight blind_sight(const struct subject *subject, const struct claim *claim,
                              const struct run *span, double spacing_s)
{
    int due = (int)((span->end_s - span->start_s) / spacing_s), missing = 0;

    for (int i = 0; i < due; i++)
        missing += !may_hide(subject, claim, span->start_s + i * spacing_s,
                             span->start_s + (i + 1) * spacing_s);
    return due >= 2 && missing > MISSING_SHARE * due / 2 ? SIGHT_ABSENT : SIGHT_OBSCURED;
}

static enum sight periodic_sight(struct subject *subject, const struct claim *claim,
                                 const struct run *span, double slack_s, struct sighting *sighting)
{
    size_t first = sighting->members->count;
    double scope_s = subject->settings->scope_periods * claim->period_s;

    pick_linked(claim, &subject->scratch, sighting->members);

    size_t count = sighting->members->count - first;

    if (count == 0)
        return blind_sight(subject, claim, span, claim->period_s);

    const struct event *const *seen = sighting->members->items + first;

    if (goes_on(subject, claim, seen[0], span->start_s - scope_s, span->start_s - slack_s) ||
        goes_on(subject, claim, seen[count - 1], span->end_s + slack_s, span->end_s + scope_s))
        return SIGHT_OUTLASTS;
    count_unseen(subject, claim, span, seen, count, sighting);

    double due = (double)count + sighting->hidden + sighting->missing;

    if (sighting->missing > MISSING_SHARE * due)
        return SIGHT_ABSENT;
    return (double)count < SEEN_SHARE * due ? SIGHT_OBSCURED : SIGHT_SHOWN;
}

static size_t count_matches(const struct subject *subject, const struct claim *claim, double from_s,
                            double to_s)
{
    size_t count = 0;

    EVENTS_EACH(burst, bursts_of(subject, claim), from_s, to_s)
        count += shape_matches(&claim->shape, burst);
    return count;
}

static enum sight irregular_sight(struct subject *subject, const struct claim *claim,
                                  const struct run *span, double slack_s, struct sighting *sighting)
{
    const struct picks *matches = &subject->scratch;
    double length_s = span->end_s - span->start_s, last_s = span->start_s, silence_s = 0;

    if (matches->count < FEWEST_IRREGULAR)
        return SIGHT_ABSENT;

    double scope_s = subject->settings->scope_periods * length_s / (double)matches->count;

    for (size_t i = 0; i < matches->count; i++) {
        silence_s = fmax(silence_s, matches->items[i]->start_s - last_s);
        last_s = matches->items[i]->start_s;
        picks_add(sighting->members, matches->items[i]);
    }
    sighting->onset_s = matches->items[0]->start_s - span->start_s;
    if (count_matches(subject, claim, span->start_s - scope_s, span->start_s - slack_s) +
            count_matches(subject, claim, span->end_s + slack_s, span->end_s + scope_s) >=
        2)
        return SIGHT_OUTLASTS;
    return fmax(silence_s, span->end_s - last_s) > LONGEST_SILENCE * length_s ? SIGHT_ABSENT
                                                                              : SIGHT_SHOWN;
}

enum sight train_sight(struct subject *subject, const struct claim *claim, const struct run *span,
                       struct sighting *sighting)
{
    double slack_s = fmin(CLAIM_CLOCK_SLACK_S, (span->end_s - span->start_s) / 100);

    slack_s += claim->shape.step_s;
    subject->scratch.count = 0;
    pick_matches(subject, claim, span->start_s - slack_s, span->end_s + slack_s, &subject->scratch);
    if (claim->period_s > 0)
        return periodic_sight(subject, claim, span, slack_s, sighting);
    return irregular_sight(subject, claim, span, slack_s, sighting);
}
