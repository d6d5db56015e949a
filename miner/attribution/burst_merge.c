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
#define DROP_RATIO 3

/* One value for each burst. */
struct burst_values {
    size_t count;
    double added[MAX_BURSTS];
    double background[MAX_BURSTS]; /* the same, half a period later */
    double bytes[MAX_BURSTS];
    double lengths_s[MAX_BURSTS];
    double footprints[MAX_BURSTS];
};

static double end_s(const struct ost_event *event)
{
    return event->start_s + event->length_s;
}

static double reach_s(const struct candidate *candidate)
{
    return fmin(TOUCH_STEPS * candidate->shape.step_s, LONGEST_TOUCH_S);
}

bool burst_adjoins(const struct candidate *candidate, const struct ost_event *burst,
                   const struct ost_event *other)
{
    return fmax(burst->start_s, other->start_s) - fmin(end_s(burst), end_s(other)) <=
           reach_s(candidate);
}

/* A layer's bytes are in another event as well. */
static bool is_fragment(const struct candidate *candidate, const struct ost_event *burst,
                        const struct ost_event *event)
{
    return !event->layer && (event->owner == 0 || event->owner == candidate->app + 1) &&
           burst_adjoins(candidate, burst, event);
}

/* Leaves the largest fragment in *largest, if it is larger than that. */
static double sum_fragments(const struct event_list *list, const struct candidate *candidate,
                            const struct ost_event *burst, const struct ost_event **largest)
{
    double bytes = 0;

    EVENTS_EACH(event, list, burst->start_s - candidate->period_s / 2,
                end_s(burst) + reach_s(candidate)) {
        if (!is_fragment(candidate, burst, event))
            continue;
        bytes += event->size;
        if (event->size > (*largest)->size)
            *largest = event;
    }
    return bytes;
}

/* Fragments that are under way at one time lie on different OSTs. */
static double osts_at(const struct event_list *list, const struct candidate *candidate,
                      const struct ost_event *burst, double time_s)
{
    double osts = 0;

    EVENTS_EACH(event, list, burst->start_s - candidate->period_s / 2, time_s)
        if (is_fragment(candidate, burst, event) && time_s < end_s(event))
            osts += event->footprint;
    return osts;
}

static void measure_burst(struct burst_values *values, const struct event_list *list,
                          const struct candidate *candidate, const struct ost_event *burst)
{
    const struct ost_event *largest = burst;
    struct ost_event silence = *burst;
    size_t i = values->count++;

    values->bytes[i] = sum_fragments(list, candidate, burst, &largest);
    values->added[i] = values->bytes[i] - burst->size;
    values->lengths_s[i] = largest->length_s;
    values->footprints[i] =
        osts_at(list, candidate, burst, largest->start_s + largest->length_s / 2);
    silence.start_s += candidate->period_s / 2;
    values->background[i] = sum_fragments(list, candidate, &silence, &largest);
}

static bool join_touching(const struct event_list *list, const struct candidate *candidate,
                          struct whole_burst *whole)
{
    const struct selection *members = &candidate->members;
    struct burst_values values = {0};

    for (size_t i = 0; i < members->count; i += 1 + members->count / MAX_BURSTS)
        if (!members->items[i]->layer)
            measure_burst(&values, list, candidate, members->items[i]);

    size_t count = values.count;

    if (count < FEWEST_BURSTS)
        return false;

    double bytes = median_of(values.bytes, count);
    double often_added = gsl_stats_select(values.added, 1, count, count / 3);
    double usual_background = gsl_stats_select(values.background, 1, count, 2 * count / 3);

    if (often_added <= usual_background + SMALLEST_SHARE * bytes)
        return false;
    *whole = (struct whole_burst){
        .bytes = bytes - median_of(values.background, count),
        .length_s = median_of(values.lengths_s, count),
        .footprint = fmax(candidate->shape.footprint, median_of(values.footprints, count)),
    };
    return true;
}

/* Of the events within a period of the train's bursts that have their size on each OST, counts
 * those on 0, 1, 2... OSTs more than its shape. */
static void count_wider(const struct event_list *list, const struct candidate *candidate,
                        double counts[MAX_WIDER])
{
    double from_s = 0;

    for (size_t i = 0; i < candidate->members.count; i++) {
        double time_s = candidate->members.items[i]->start_s;

        EVENTS_EACH(event, list, fmax(from_s, time_s - candidate->period_s),
                    time_s + candidate->period_s) {
            double more = event->footprint - candidate->shape.footprint;

            if (more >= 0 && more < MAX_WIDER &&
                fabs(event->ost_size / candidate->shape.ost_size - 1) < SAME_SIZE)
                counts[(size_t)more]++;
        }
        from_s = time_s + candidate->period_s;
    }
}

/* Tasks that collide cut any number of OSTs off each other's bursts, but add none. So the whole
 * footprint is the first that is common while the next ones are not. */
static bool widen(const struct event_list *list, const struct candidate *candidate,
                  struct whole_burst *whole)
{
    double counts[MAX_WIDER] = {0};

    count_wider(list, candidate, counts);
    for (size_t more = 0; more + 2 < MAX_WIDER; more++) {
        if (counts[more] < fmax(FEWEST_BURSTS, COMMON_SHARE * counts[0]) ||
            counts[more] < DROP_RATIO * fmax(counts[more + 1], counts[more + 2]))
            continue;
        whole->footprint = candidate->shape.footprint + (double)more;
        whole->bytes = whole->footprint * candidate->shape.ost_size;
        whole->length_s = candidate->shape.length_s;
        return more > 0 && (double)more < (SHAPE_DISTORTION - 1) * candidate->shape.footprint;
    }
    return false;
}

bool burst_merge(const struct events *events, const struct candidate *candidate,
                 struct whole_burst *whole)
{
    const struct event_list *list = &events->of[candidate->shape.kind];

    if (candidate->period_s == 0)
        return false;
    /* What touches one task's burst may be another task's. */
    return candidate_has_tasks(candidate) ? widen(list, candidate, whole)
                                          : join_touching(list, candidate, whole);
}
