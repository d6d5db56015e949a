/* Habits that are tied to a run's ends rather than to a period: streams and start-up reads. */
#include <math.h>

#include "miner/attribution/candidate.h"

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
        if (shape_matches(shape, event) && !(shape->steps_only && event->cells > 0))
            return event;
    return NULL;
}

/* A burst at either end can disguise that end. A rise alone shows the stream, if less strongly. */
static enum sight stream_sight(const struct subject *subject, const struct shape *shape,
                               const struct run *span, struct sighting *sighting)
{
    const struct event_list *rises = &subject->events->of[shape->kind];
    const struct event_list *falls = rises - EVENT_RISE + EVENT_FALL;
    double slack_s = STREAM_SLACK_S + shape->step_s, length_s = span->end_s - span->start_s;
    double opened_s = span->start_s + lead_s(span) + slack_s;
    double closing_s = span->end_s - lead_s(span) - slack_s;
    const struct event *rise = first_match(rises, shape, span->start_s - slack_s, opened_s);
    double from_s = rise ? rise->start_s + 1 : span->start_s;
    bool falls_at_end = first_match(falls, shape, fmax(closing_s, from_s), span->end_s + slack_s);

    if ((!rise && !falls_at_end) || first_match(falls, shape, from_s, closing_s) ||
        first_match(rises, shape, opened_s, closing_s))
        return SIGHT_ABSENT;
    if (rise ? !falls_at_end && first_match(falls, shape, span->end_s, span->end_s + length_s)
             : first_match(rises, shape, span->start_s - length_s, span->start_s) != NULL)
        return SIGHT_OUTLASTS;
    if (!rise)
        return SIGHT_OBSCURED;
    picks_add(sighting->members, rise);
    sighting->onset_s = rise->start_s - span->start_s;
    sighting->strength = falls_at_end;
    sighting->hidden = !falls_at_end;
    return SIGHT_SHOWN;
}

/* The first burst of a train of reads is no start-up read. */
static enum sight startup_sight(const struct subject *subject, const struct shape *shape,
                                const struct run *span, struct sighting *sighting)
{
    const struct event_list *reads = &subject->events->of[shape->kind];
    double slack_s = CLAIM_CLOCK_SLACK_S + shape->step_s;
    double opened_s = span->start_s + lead_s(span) + slack_s;
    const struct event *read = first_match(reads, shape, span->start_s - slack_s, opened_s);

    if (!read || first_match(reads, shape, opened_s, span->end_s))
        return SIGHT_ABSENT;
    picks_add(sighting->members, read);
    sighting->onset_s = read->start_s - span->start_s;
    return SIGHT_SHOWN;
}

enum sight anchor_sight(const struct subject *subject, const struct claim *claim,
                        const struct run *span, struct sighting *sighting)
{
    struct shape steps = claim->shape;

    if (claim->habit == HABIT_STARTUP)
        return startup_sight(subject, &claim->shape, span, sighting);
    /* Long bursts contradict a stream, unless the base itself says that it is there. */
    steps.steps_only = true;
    if (stream_sight(subject, &steps, span, sighting) == SIGHT_SHOWN)
        return SIGHT_SHOWN;
    return stream_sight(subject, &claim->shape, span, sighting);
}

/* Leaves the first event of each run that shows the claim in the subject's scratch. */
static size_t count_shown(struct subject *subject, const struct claim *claim)
{
    struct sighting sighting = {.members = &subject->scratch};

    subject->scratch.count = 0;
    for (size_t i = 0; i < subject->run_count; i++)
        anchor_sight(subject, claim, &subject->runs[i], &sighting);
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
