/* Whether a train of bursts fills a span of time, and begins and ends with it. */
#include <math.h>

#include "miner/attribution/candidate.h"

#define JITTER 0.07        /* of one period */
#define LINK_PERIODS 4     /* bursts further apart say nothing of each other's phase */
#define MISSING_SHARE 0.25 /* of the bursts that were due */
#define SEEN_SHARE 0.1

/* For bursts without a period. */
#define FEWEST_IRREGULAR 5
#define LONGEST_SILENCE 0.3 /* of the span */

double train_tolerance_s(const struct claim *claim, double periods)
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
        double late_s = gap_s - periods * claim->period_s,
               within_s = train_tolerance_s(claim, periods);

        if (late_s < -within_s)
            return false;
        if (late_s <= within_s + stretch_s + (periods - 1) * claim->shape.length_s)
            return true;
    }
    return false;
}

static bool is_on_beat(const struct claim *claim, const struct event *earlier,
                       const struct event *later)
{
    return later->start_s - earlier->start_s <= train_tolerance_s(claim, 1) ||
           train_in_phase(claim, earlier, later, 2);
}

double train_share_on_beat(const struct claim *claim, const struct claim *other)
{
    const struct picks *beats = &claim->members;
    double reach_s = 2.3 * claim->period_s, near = 0, on_beat = 0;
    size_t at = 0;

    for (size_t i = 0; i < other->members.count; i++) {
        const struct event *burst = other->members.items[i];

        while (at < beats->count && beats->items[at]->start_s < burst->start_s)
            at++;

        const struct event *before = at > 0 ? beats->items[at - 1] : NULL;
        const struct event *after = at < beats->count ? beats->items[at] : NULL;

        near += (before && burst->start_s - before->start_s < reach_s) ||
                (after && after->start_s - burst->start_s < reach_s);
        on_beat += (before && is_on_beat(claim, before, burst)) ||
                   (after && is_on_beat(claim, burst, after));
    }
    return near > 0 ? on_beat / near : 1;
}

static const struct event_list *bursts_of(const struct subject *subject, const struct claim *claim)
{
    return &subject->events->of[claim->shape.kind];
}

/* Whether a burst could lie unseen in [from_s, to_s). */
static bool may_hide(const struct subject *subject, const struct claim *claim, double from_s,
                     double to_s)
{
    const struct event_list *list = bursts_of(subject, claim);

    /* Backwards, since the latest are the likeliest to reach into it. */
    for (const struct event *burst = event_list_from(list, to_s);
         burst > list->items && (--burst)->start_s >= from_s - EVENT_LONGEST_BURST_S;)
        if (burst->start_s + burst->length_s > from_s && shape_may_hide_in(&claim->shape, burst))
            return true;
    return events_known_s(subject->events, from_s, to_s) < to_s - from_s - claim->shape.step_s / 2;
}

/* Counts a burst that was due at `time_s`, `periods` from the nearest that was seen. */
static void count_due(const struct subject *subject, const struct claim *claim, double time_s,
                      double periods, struct sighting *sighting)
{
    double within_s = train_tolerance_s(claim, periods) + (periods - 1) * claim->shape.length_s / 2;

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

/* Whether the train goes on in [from_s, to_s), beyond `edge`. Where like bursts are mostly off the
 * beat they are another job's. The application's own next run must keep the beat exactly. */
static bool goes_on(const struct subject *subject, const struct claim *claim,
                    const struct event *edge, double from_s, double to_s)
{
    int on_beat = 0, off_beat = 0;

    EVENTS_EACH(burst, bursts_of(subject, claim), from_s, to_s) {
        if (!shape_matches(&claim->shape, burst))
            continue;

        int most = run_at(subject->app, burst->start_s) ? 1 : subject->settings->scope_periods + 1;

        if (train_in_phase(claim, burst < edge ? burst : edge, burst < edge ? edge : burst, most))
            on_beat++;
        else
            off_beat++;
    }
    return on_beat > off_beat;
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

    if (count == 0 && sighting->quick)
        return SIGHT_ABSENT;
    if ((double)count < SEEN_SHARE * (span->end_s - span->start_s) / claim->period_s &&
        sighting->quick)
        return SIGHT_ABSENT;
    if (count == 0)
        return blind_sight(subject, claim, span, claim->period_s);

    const struct event *const *seen = sighting->members->items + first;

    if (goes_on(subject, claim, seen[0], span->start_s - scope_s, span->start_s - slack_s) ||
        goes_on(subject, claim, seen[count - 1], span->end_s + slack_s, span->end_s + scope_s))
        return SIGHT_OUTLASTS;
    count_unseen(subject, claim, span, seen, count, sighting);

    double due = (double)count + sighting->hidden + sighting->missing;

    for (size_t i = 0; i < count; i++)
        sighting->strength += fmin(1, seen[i]->footprint / claim->shape.footprint) / (due + 2);
    sighting->strength -= sighting->missing / (due + 2);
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
    shape_pick(&claim->shape, subject->events, span->start_s - slack_s, span->end_s + slack_s,
               &subject->scratch);
    if (claim->period_s > 0)
        return periodic_sight(subject, claim, span, slack_s, sighting);
    return irregular_sight(subject, claim, span, slack_s, sighting);
}
