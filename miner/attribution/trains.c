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

double train_tolerance_s(const struct candidate *candidate, double periods)
{
    return JITTER * candidate->period_s * sqrt(periods) + 0.8 * candidate->shape.step_s;
}

/* A burst in between was hidden by a collision, which may have doubled its length. */
bool train_in_phase(const struct candidate *candidate, const struct ost_event *earlier,
                    const struct ost_event *later, int most)
{
    double gap_s = later->start_s - earlier->start_s;
    double stretch_s = fmax(0, earlier->length_s - candidate->shape.length_s);

    for (int periods = 1; periods <= most; periods++) {
        double late_s = gap_s - periods * candidate->period_s,
               within_s = train_tolerance_s(candidate, periods);

        if (late_s < -within_s)
            return false;
        if (late_s <= within_s + stretch_s + (periods - 1) * candidate->shape.length_s)
            return true;
    }
    return false;
}

static bool is_in_phase(const struct candidate *candidate, const struct ost_event *earlier,
                        const struct ost_event *later)
{
    return later->start_s - earlier->start_s <= train_tolerance_s(candidate, 1) ||
           train_in_phase(candidate, earlier, later, 2);
}

double train_share_in_phase(const struct candidate *candidate, const struct candidate *other)
{
    const struct selection *bursts = &candidate->members;
    double reach_s = 2.3 * candidate->period_s, near = 0, in_phase = 0;
    size_t at = 0;

    for (size_t i = 0; i < other->members.count; i++) {
        const struct ost_event *burst = other->members.items[i];

        while (at < bursts->count && bursts->items[at]->start_s < burst->start_s)
            at++;

        const struct ost_event *before = at > 0 ? bursts->items[at - 1] : NULL;
        const struct ost_event *after = at < bursts->count ? bursts->items[at] : NULL;

        near += (before && burst->start_s - before->start_s < reach_s) ||
                (after && after->start_s - burst->start_s < reach_s);
        in_phase += (before && is_in_phase(candidate, before, burst)) ||
                    (after && is_in_phase(candidate, burst, after));
    }
    return near > 0 ? in_phase / near : 1;
}

static const struct event_list *bursts_of(const struct app_exam *exam,
                                          const struct candidate *candidate)
{
    return &exam->events->of[candidate->shape.kind];
}

/* Whether a burst could lie unseen in [from_s, to_s). */
static bool may_hide(const struct app_exam *exam, const struct candidate *candidate, double from_s,
                     double to_s)
{
    const struct event_list *list = bursts_of(exam, candidate);

    /* Backwards, since the latest are the likeliest to reach into it. */
    for (const struct ost_event *burst = event_list_from(list, to_s);
         burst > list->items && (--burst)->start_s >= from_s - EVENT_LONGEST_BURST_S;)
        if (burst->start_s + burst->length_s > from_s &&
            shape_may_hide_in(&candidate->shape, burst))
            return true;
    return events_known_s(exam->events, from_s, to_s) < to_s - from_s - candidate->shape.step_s / 2;
}

/* Counts a burst that was due at `time_s`, `periods` from the nearest that was seen. */
static void count_due(const struct app_exam *exam, const struct candidate *candidate, double time_s,
                      double periods, struct span_match *match)
{
    double within_s =
        train_tolerance_s(candidate, periods) + (periods - 1) * candidate->shape.length_s / 2;

    within_s = fmin(within_s, candidate->period_s / 2);
    if (may_hide(exam, candidate, time_s - within_s, time_s + candidate->shape.length_s + within_s))
        match->hidden++;
    else
        match->missing++;
}

static void count_unseen(const struct app_exam *exam, const struct candidate *candidate,
                         const struct run *span, const struct ost_event *const *seen, size_t count,
                         struct span_match *match)
{
    double period_s = candidate->period_s, first_s = seen[0]->start_s,
           last_s = seen[count - 1]->start_s;

    for (int k = 1; first_s - k * period_s >= span->start_s; k++)
        count_due(exam, candidate, first_s - k * period_s, k, match);
    match->onset_s = match->hidden ? NAN : first_s - span->start_s;
    for (size_t i = 1; i < count; i++) {
        double gap_s = seen[i]->start_s - seen[i - 1]->start_s;
        int periods = (int)(gap_s / period_s + 0.3);

        for (int k = 1; k < periods; k++)
            count_due(exam, candidate, seen[i - 1]->start_s + gap_s * k / periods,
                      fmin(k, periods - k), match);
    }
    for (int k = 1; last_s + k * period_s + candidate->shape.length_s <= span->end_s; k++)
        count_due(exam, candidate, last_s + k * period_s, k, match);
}

/* Whether the train goes on in [from_s, to_s), beyond `edge`. Where like bursts are mostly out of
 * phase they are another job's. The application's own next run must be exactly in phase. */
static bool goes_on(const struct app_exam *exam, const struct candidate *candidate,
                    const struct ost_event *edge, double from_s, double to_s)
{
    int in_phase = 0, out_of_phase = 0;

    EVENTS_EACH(burst, bursts_of(exam, candidate), from_s, to_s) {
        if (!shape_matches(&candidate->shape, burst))
            continue;

        int most = run_at(exam->app, burst->start_s) ? 1 : exam->settings->scope_periods + 1;

        if (train_in_phase(candidate, burst < edge ? burst : edge, burst < edge ? edge : burst,
                           most))
            in_phase++;
        else
            out_of_phase++;
    }
    return in_phase > out_of_phase;
}

/* Keeps the matches that are in phase with another. */
static void pick_linked(const struct candidate *candidate, const struct selection *matches,
                        struct selection *linked)
{
    const struct ost_event *const *items = matches->items;
    double reach_s = (LINK_PERIODS + 1) * candidate->period_s;

    for (size_t i = 0; i < matches->count; i++) {
        bool found = false;

        for (size_t j = i; !found && j-- > 0 && items[i]->start_s - items[j]->start_s < reach_s;)
            found = train_in_phase(candidate, items[j], items[i], LINK_PERIODS);
        for (size_t j = i + 1;
             !found && j < matches->count && items[j]->start_s - items[i]->start_s < reach_s; j++)
            found = train_in_phase(candidate, items[i], items[j], LINK_PERIODS);
        if (found)
            selection_add(linked, items[i]);
    }
}

/* For a span with no train in it: whether other traffic could hide one. */
static enum presence presence_without_bursts(const struct app_exam *exam,
                                             const struct candidate *candidate,
                                             const struct run *span, double spacing_s)
{
    int due = (int)((span->end_s - span->start_s) / spacing_s), missing = 0;

    for (int i = 0; i < due; i++)
        missing += !may_hide(exam, candidate, span->start_s + i * spacing_s,
                             span->start_s + (i + 1) * spacing_s);
    return due >= 2 && missing > MISSING_SHARE * due / 2 ? PRESENCE_ABSENT : PRESENCE_OBSCURED;
}

static enum presence periodic_presence(struct app_exam *exam, const struct candidate *candidate,
                                       const struct run *span, double slack_s,
                                       struct span_match *match)
{
    size_t first = match->members->count;
    double scope_s = exam->settings->scope_periods * candidate->period_s;

    pick_linked(candidate, &exam->scratch, match->members);

    size_t count = match->members->count - first;

    if (count == 0 && match->quick)
        return PRESENCE_ABSENT;
    if ((double)count < SEEN_SHARE * (span->end_s - span->start_s) / candidate->period_s &&
        match->quick)
        return PRESENCE_ABSENT;
    if (count == 0)
        return presence_without_bursts(exam, candidate, span, candidate->period_s);

    const struct ost_event *const *seen = match->members->items + first;

    if (goes_on(exam, candidate, seen[0], span->start_s - scope_s, span->start_s - slack_s) ||
        goes_on(exam, candidate, seen[count - 1], span->end_s + slack_s, span->end_s + scope_s))
        return PRESENCE_OUTLASTS;
    count_unseen(exam, candidate, span, seen, count, match);

    double due = (double)count + match->hidden + match->missing;

    for (size_t i = 0; i < count; i++)
        match->strength += fmin(1, seen[i]->footprint / candidate->shape.footprint) / (due + 2);
    match->strength -= match->missing / (due + 2);
    if (match->missing > MISSING_SHARE * due)
        return PRESENCE_ABSENT;
    return (double)count < SEEN_SHARE * due ? PRESENCE_OBSCURED : PRESENCE_SHOWN;
}

static size_t count_matches(const struct app_exam *exam, const struct candidate *candidate,
                            double from_s, double to_s)
{
    size_t count = 0;

    EVENTS_EACH(burst, bursts_of(exam, candidate), from_s, to_s)
        count += shape_matches(&candidate->shape, burst);
    return count;
}

static enum presence irregular_presence(struct app_exam *exam, const struct candidate *candidate,
                                        const struct run *span, double slack_s,
                                        struct span_match *match)
{
    const struct selection *matches = &exam->scratch;
    double length_s = span->end_s - span->start_s, last_s = span->start_s, silence_s = 0;

    if (matches->count < FEWEST_IRREGULAR)
        return PRESENCE_ABSENT;

    double scope_s = exam->settings->scope_periods * length_s / (double)matches->count;

    for (size_t i = 0; i < matches->count; i++) {
        silence_s = fmax(silence_s, matches->items[i]->start_s - last_s);
        last_s = matches->items[i]->start_s;
        selection_add(match->members, matches->items[i]);
    }
    match->onset_s = matches->items[0]->start_s - span->start_s;
    if (count_matches(exam, candidate, span->start_s - scope_s, span->start_s - slack_s) +
            count_matches(exam, candidate, span->end_s + slack_s, span->end_s + scope_s) >=
        2)
        return PRESENCE_OUTLASTS;
    return fmax(silence_s, span->end_s - last_s) > LONGEST_SILENCE * length_s ? PRESENCE_ABSENT
                                                                              : PRESENCE_SHOWN;
}

enum presence train_presence(struct app_exam *exam, const struct candidate *candidate,
                             const struct run *span, struct span_match *match)
{
    double slack_s = fmin(CANDIDATE_CLOCK_SLACK_S, (span->end_s - span->start_s) / 100);

    slack_s += candidate->shape.step_s;
    exam->scratch.count = 0;
    shape_pick(&candidate->shape, exam->events, span->start_s - slack_s, span->end_s + slack_s,
               &exam->scratch);
    if (candidate->period_s > 0)
        return periodic_presence(exam, candidate, span, slack_s, match);
    return irregular_presence(exam, candidate, span, slack_s, match);
}
