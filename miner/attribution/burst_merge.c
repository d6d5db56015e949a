/* Measures a train's bursts whole, where its own events are only a part of each. */
#include "miner/attribution/burst_merge.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "miner/math/median.h"

#define MAX_BURSTS 256
#define FEWEST_BURSTS 8
#define TOUCH_STEPS 1.5
#define LONGEST_TOUCH_S 15.0
#define SMALLEST_SHARE 0.02 /* of the burst: less is not worth adding */

/* Among tasks. */
#define MAX_WIDER 256
#define SAME_SIZE 0.07
#define COMMON_SHARE 0.3
#define CLIFF_RATIO 3

/* One value for each burst. */
struct survey {
    size_t count;
    double added[MAX_BURSTS];
    double strays[MAX_BURSTS]; /* the same, half a period later */
    double bytes[MAX_BURSTS];
    double lengths_s[MAX_BURSTS];
    double footprints[MAX_BURSTS];
};

static double end_s(const struct event *event)
{
    return event->start_s + event->length_s;
}

static double reach_s(const struct claim *claim)
{
    return fmin(TOUCH_STEPS * claim->shape.step_s, LONGEST_TOUCH_S);
}

bool pieces_touch(const struct claim *claim, const struct event *burst, const struct event *other)
{
    return fmax(burst->start_s, other->start_s) - fmin(end_s(burst), end_s(other)) <=
           reach_s(claim);
}

/* A layer's bytes are in another event as well. */
static bool is_piece(const struct claim *claim, const struct event *burst,
                     const struct event *event)
{
    return !event->layer && (event->owner == 0 || event->owner == claim->app + 1) &&
           pieces_touch(claim, burst, event);
}

/* Leaves the largest piece in *largest, if it is larger than that. */
static double sum_pieces(const struct event_list *list, const struct claim *claim,
                         const struct event *burst, const struct event **largest)
{
    double bytes = 0;

    EVENTS_EACH(event, list, burst->start_s - claim->period_s / 2, end_s(burst) + reach_s(claim)) {
        if (!is_piece(claim, burst, event))
            continue;
        bytes += event->size;
        if (event->size > (*largest)->size)
            *largest = event;
    }
    return bytes;
}

/* Pieces that are under way at one time lie on different OSTs. */
static double osts_at(const struct event_list *list, const struct claim *claim,
                      const struct event *burst, double time_s)
{
    double osts = 0;

    EVENTS_EACH(event, list, burst->start_s - claim->period_s / 2, time_s)
        if (is_piece(claim, burst, event) && time_s < end_s(event))
            osts += event->footprint;
    return osts;
}

static void survey_burst(struct survey *survey, const struct event_list *list,
                         const struct claim *claim, const struct event *burst)
{
    const struct event *largest = burst;
    struct event silence = *burst;
    size_t i = survey->count++;

    survey->bytes[i] = sum_pieces(list, claim, burst, &largest);
    survey->added[i] = survey->bytes[i] - burst->size;
    survey->lengths_s[i] = largest->length_s;
    survey->footprints[i] = osts_at(list, claim, burst, largest->start_s + largest->length_s / 2);
    silence.start_s += claim->period_s / 2;
    survey->strays[i] = sum_pieces(list, claim, &silence, &largest);
}

static bool join_touching(const struct event_list *list, const struct claim *claim,
                          struct whole_burst *whole)
{
    const struct picks *members = &claim->members;
    struct survey survey = {0};

    for (size_t i = 0; i < members->count; i += 1 + members->count / MAX_BURSTS)
        if (!members->items[i]->layer)
            survey_burst(&survey, list, claim, members->items[i]);

    size_t count = survey.count;

    if (count < FEWEST_BURSTS)
        return false;

    double bytes = median_of(survey.bytes, count);
    double often_added = gsl_stats_select(survey.added, 1, count, count / 3);
    double seldom_stray = gsl_stats_select(survey.strays, 1, count, 2 * count / 3);

    if (often_added <= seldom_stray + SMALLEST_SHARE * bytes)
        return false;
    *whole = (struct whole_burst){
        .bytes = bytes - median_of(survey.strays, count),
        .length_s = median_of(survey.lengths_s, count),
        .footprint = fmax(claim->shape.footprint, median_of(survey.footprints, count)),
    };
    return true;
}

/* Of the events within a period of the train's bursts that have their size on each OST, counts
 * those on 0, 1, 2... OSTs more than its shape. */
static void count_wider(const struct event_list *list, const struct claim *claim,
                        double counts[MAX_WIDER])
{
    double from_s = 0;

    for (size_t i = 0; i < claim->members.count; i++) {
        double time_s = claim->members.items[i]->start_s;

        EVENTS_EACH(event, list, fmax(from_s, time_s - claim->period_s), time_s + claim->period_s) {
            double more = event->footprint - claim->shape.footprint;

            if (more >= 0 && more < MAX_WIDER &&
                fabs(event->ost_size / claim->shape.ost_size - 1) < SAME_SIZE)
                counts[(size_t)more]++;
        }
        from_s = time_s + claim->period_s;
    }
}

/* Tasks that collide cut any number of OSTs off each other's bursts, but add none. So the whole
 * footprint is the first that is common while the next ones are not. */
static bool widen(const struct event_list *list, const struct claim *claim,
                  struct whole_burst *whole)
{
    double counts[MAX_WIDER] = {0};

    count_wider(list, claim, counts);
    for (size_t more = 0; more + 2 < MAX_WIDER; more++) {
        if (counts[more] < fmax(FEWEST_BURSTS, COMMON_SHARE * counts[0]) ||
            counts[more] < CLIFF_RATIO * fmax(counts[more + 1], counts[more + 2]))
            continue;
        whole->footprint = claim->shape.footprint + (double)more;
        whole->bytes = whole->footprint * claim->shape.ost_size;
        whole->length_s = claim->shape.length_s;
        return more > 0 && (double)more < (SHAPE_DISTORTION - 1) * claim->shape.footprint;
    }
    return false;
}

bool burst_merge(const struct events *events, const struct claim *claim, struct whole_burst *whole)
{
    const struct event_list *list = &events->of[claim->shape.kind];

    if (claim->period_s == 0)
        return false;
    /* What touches one task's burst may be another task's. */
    return claim_has_tasks(claim) ? widen(list, claim, whole) : join_touching(list, claim, whole);
}
