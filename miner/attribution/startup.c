/* A read that comes once, as a run starts. */
#include <math.h>

#include "miner/attribution/candidate.h"

/* How far into a run its start reaches. */
#define LONGEST_LEAD_S 600.0
#define LEAD_SHARE 0.2
#define MODEL_SLACK_S 60.0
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
        if (shape_matches(shape, event))
            return event;
    return NULL;
}

/* The first burst of a train of reads is no start-up read. */
enum presence startup_presence(const struct app_exam *exam, const struct candidate *candidate,
                               const struct run *span, struct span_match *match)
{
    const struct shape *shape = &candidate->shape;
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

/* Leaves the first event of each run that shows the candidate in the exam's scratch. */
static size_t count_shown(struct app_exam *exam, const struct candidate *candidate)
{
    struct span_match match = {.members = &exam->scratch};

    exam->scratch.count = 0;
    for (size_t i = 0; i < exam->run_count; i++)
        startup_presence(exam, candidate, &exam->runs[i], &match);
    return exam->scratch.count;
}

bool startup_fit(struct app_exam *exam, struct candidate *candidate)
{
    struct candidate attempt = *candidate;
    int kind = candidate->shape.kind;
    size_t most = 1;

    for (size_t i = 0; i < exam->run_count && i < MODEL_RUNS; i++) {
        const struct run *run = &exam->runs[exam->run_count - 1 - i];
        int tried = 0;

        EVENTS_EACH(event, &exam->events->of[kind], run->start_s - MODEL_SLACK_S,
                    run->start_s + lead_s(run) + MODEL_SLACK_S) {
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
