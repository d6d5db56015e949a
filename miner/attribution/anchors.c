/* Habits that are tied to a run's ends rather than to a period: streams and start-up reads. */
#include <math.h>

#include "miner/attribution/claim.h"

/* How far into a run its start, or back its end, reaches. */
#define LONGEST_LEAD_S 600.0
#define LEAD_SHARE 0.2
/* A stream's rise and fall are timed to within about this, besides a step. */
#define STREAM_SLACK_S 60.0
#define MODEL_RUNS 4 /* whose events are tried as the shape */
#define MODELS_PER_RUN 8

static double lead_s(const struct run *span)
{
    return fmin(LONGEST_LEAD_S, LEAD_SHARE * (span->end_s - span->start_s));
}

static const struct event *first_match(const struct event_list *list, const struct shape *shape,
                                       double from_s, double to_s)
{
    EVENTS_EACH(event, list, from_s, to_s)
        if (shape_matches(shape, event))
            return event;
    return NULL;
}

static enum sight stream_sight(const struct subject *subject, const struct shape *shape,
                               const struct run *span, const struct event *rise,
                               struct sighting *sighting)
{
    const struct event_list *falls = &subject->events->of[shape->kind - EVENT_RISE + EVENT_FALL];
    double slack_s = STREAM_SLACK_S + shape->step_s,
           closing_s = span->end_s - lead_s(span) - slack_s;
    const struct event *fall =
        first_match(falls, shape, fmax(closing_s, rise->start_s + 1), span->end_s + slack_s);

    if (first_match(falls, shape, rise->start_s + 1, closing_s))
        return SIGHT_ABSENT;
    if (!fall)
        return first_match(falls, shape, span->end_s, 2 * span->end_s - span->start_s)
                   ? SIGHT_OUTLASTS
                   : SIGHT_OBSCURED;
    picks_add(sighting->members, rise);
    return SIGHT_SHOWN;
}

enum sight anchor_sight(const struct subject *subject, const struct claim *claim,
                        const struct run *span, struct sighting *sighting)
{
    const struct shape *shape = &claim->shape;
    const struct event_list *list = &subject->events->of[shape->kind];
    double slack_s = shape->step_s + CLAIM_CLOCK_SLACK_S;
    double until_s = span->start_s + lead_s(span) + slack_s;
    const struct event *first = first_match(list, shape, span->start_s - slack_s, until_s);

    if (!first)
        return SIGHT_ABSENT;
    sighting->onset_s = first->start_s - span->start_s;
    if (claim->habit == HABIT_STREAM)
        return stream_sight(subject, shape, span, first, sighting);
    picks_add(sighting->members, first);
    /* The first burst of a train of reads is no start-up read. */
    return first_match(list, shape, until_s, span->end_s) ? SIGHT_OBSCURED : SIGHT_SHOWN;
}

/* Leaves the first event of each run that shows the claim in the subject's scratch. */
static size_t count_shown(struct subject *subject, const struct claim *claim)
{
    struct sighting sighting = {.members = &subject->scratch};

    subject->scratch.count = 0;
    for (size_t i = 0; i < subject->run_count; i++) {
        size_t had = subject->scratch.count;

        if (anchor_sight(subject, claim, &subject->runs[i], &sighting) != SIGHT_SHOWN)
            subject->scratch.count = had;
    }
    return subject->scratch.count;
}

bool anchor_fit(struct subject *subject, struct claim *claim)
{
    struct claim trial = *claim;
    int kind = claim->shape.kind;
    size_t most = 1;

    for (size_t i = 0; i < subject->run_count && i < MODEL_RUNS; i++) {
        const struct run *run = &subject->runs[subject->run_count - 1 - i];
        int tried = 0;

        EVENTS_EACH(event, &subject->events->of[kind], run->start_s - STREAM_SLACK_S,
                    run->start_s + lead_s(run) + STREAM_SLACK_S) {
            if (++tried > MODELS_PER_RUN)
                break;
            trial.shape = shape_of(event, kind);
            if (count_shown(subject, &trial) > most) {
                most = subject->scratch.count;
                shape_fit(&trial.shape, &subject->scratch);
                claim->shape = trial.shape;
            }
        }
    }
    return most > 1;
}
