/* Kinds of I/O that are tied to a run's ends rather than to a period: streams and start-up reads.
 */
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

static const struct ost_event *first_match(const struct event_list *list, const struct shape *shape,
                                           double from_s, double to_s)
{
    EVENTS_EACH(event, list, from_s, to_s)
        if (shape_matches(shape, event) && !(shape->steps_only && event->cells > 0))
            return event;
    return NULL;
}

/* A burst at either end can disguise that end. A rise alone shows the stream, if less strongly. */
static enum presence stream_presence(const struct app_exam *exam, const struct shape *shape,
                                     const struct run *span, struct span_match *match)
{
    const struct event_list *rises = &exam->events->of[shape->kind];
    const struct event_list *falls = rises - EVENT_RISE + EVENT_FALL;
    double slack_s = STREAM_SLACK_S + shape->step_s, length_s = span->end_s - span->start_s;
    double opened_s = span->start_s + lead_s(span) + slack_s;
    double closing_s = span->end_s - lead_s(span) - slack_s;
    const struct ost_event *rise = first_match(rises, shape, span->start_s - slack_s, opened_s);
    double from_s = rise ? rise->start_s + 1 : span->start_s;
    bool falls_at_end = first_match(falls, shape, fmax(closing_s, from_s), span->end_s + slack_s);

    if ((!rise && !falls_at_end) || first_match(falls, shape, from_s, closing_s) ||
        first_match(rises, shape, opened_s, closing_s))
        return PRESENCE_ABSENT;
    if (rise ? !falls_at_end && first_match(falls, shape, span->end_s, span->end_s + length_s)
             : first_match(rises, shape, span->start_s - length_s, span->start_s) != NULL)
        return PRESENCE_OUTLASTS;
    if (!rise)
        return PRESENCE_OBSCURED;
    selection_add(match->members, rise);
    match->onset_s = rise->start_s - span->start_s;
    match->strength = falls_at_end;
    match->hidden = !falls_at_end;
    return PRESENCE_SHOWN;
}

/* The first burst of a train of reads is no start-up read. */
static enum presence startup_presence(const struct app_exam *exam, const struct shape *shape,
                                      const struct run *span, struct span_match *match)
{
    const struct event_list *reads = &exam->events->of[shape->kind];
    double slack_s = CANDIDATE_CLOCK_SLACK_S + shape->step_s;
    double opened_s = span->start_s + lead_s(span) + slack_s;
    const struct ost_event *read = first_match(reads, shape, span->start_s - slack_s, opened_s);

    if (!read || first_match(reads, shape, opened_s, span->end_s))
        return PRESENCE_ABSENT;
    selection_add(match->members, read);
    match->onset_s = read->start_s - span->start_s;
    return PRESENCE_SHOWN;
}

enum presence edge_presence(const struct app_exam *exam, const struct candidate *candidate,
                            const struct run *span, struct span_match *match)
{
    struct shape steps = candidate->shape;

    if (candidate->io_kind == IO_STARTUP)
        return startup_presence(exam, &candidate->shape, span, match);
    /* Long bursts contradict a stream, unless the base itself says that it is there. */
    steps.steps_only = true;
    if (stream_presence(exam, &steps, span, match) == PRESENCE_SHOWN)
        return PRESENCE_SHOWN;
    return stream_presence(exam, &candidate->shape, span, match);
}

/* Leaves the first event of each run that shows the candidate in the exam's scratch. */
static size_t count_shown(struct app_exam *exam, const struct candidate *candidate)
{
    struct span_match match = {.members = &exam->scratch};

    exam->scratch.count = 0;
    for (size_t i = 0; i < exam->run_count; i++)
        edge_presence(exam, candidate, &exam->runs[i], &match);
    return exam->scratch.count;
}

bool edge_fit(struct app_exam *exam, struct candidate *candidate)
{
    struct candidate attempt = *candidate;
    int kind = candidate->shape.kind;
    size_t most = 1;

    for (size_t i = 0; i < exam->run_count && i < MODEL_RUNS; i++) {
        const struct run *run = &exam->runs[exam->run_count - 1 - i];
        int tried = 0;

        EVENTS_EACH(event, &exam->events->of[kind], run->start_s - STREAM_SLACK_S,
                    run->start_s + lead_s(run) + STREAM_SLACK_S) {
            if (++tried > MODELS_PER_RUN)
                break;
            attempt.shape = shape_of(event, kind);
            if (count_shown(exam, &attempt) > most) {
                most = exam->scratch.count;
                shape_fit(&attempt.shape, &exam->scratch);
                candidate->shape = attempt.shape;
            }
        }
    }
    return most > 1;
}
