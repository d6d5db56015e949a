/* Compares events with a shape, and fits a shape to events. */
#include "miner/attribution/shape.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "common/array.h"

/* The largest ratios between an event and its shape. */
#define STRICT_SIZE 1.07
#define LOOSE_SIZE 1.25
#define STRICT_FOOTPRINT 1.12
#define LOOSE_FOOTPRINT 1.25
#define STRICT_LENGTH 1.35

struct shape shape_of(const struct event *event, int kind)
{
    return (struct shape){.kind = kind,
                          .ost_size = event->ost_size,
                          .footprint = event->footprint,
                          .length_s = event->length_s,
                          .step_s = event->step_s};
}

static bool is_within(double a, double b, double ratio, double margin)
{
    return a <= b * ratio + margin && b <= a * ratio + margin;
}

/* A chance pulse can add an OST, and others' traffic can hide up to half of them. */
bool shape_matches(const struct shape *shape, const struct event *event)
{
    double ratio = shape->strict ? STRICT_FOOTPRINT : LOOSE_FOOTPRINT;

    return event->owner == 0 &&
           is_within(event->ost_size, shape->ost_size, shape->strict ? STRICT_SIZE : LOOSE_SIZE,
                     0) &&
           event->footprint <= shape->footprint * ratio + 1 &&
           2.0 * event->footprint >= shape->footprint &&
           (event->footprint + event->hidden) * ratio >= shape->footprint &&
           (!shape->strict || shape->length_s == 0 ||
            is_within(event->length_s, shape->length_s, STRICT_LENGTH, event->step_s));
}

/* Another size on as many OSTs counts too: it may be the application's own, in turn. */
bool shape_may_hide_in(const struct shape *shape, const struct event *event)
{
    return is_within(event->footprint, shape->footprint, STRICT_FOOTPRINT, 0) ||
           (event->ost_size * LOOSE_SIZE >= shape->ost_size &&
            2.0 * (event->footprint + event->hidden) >= shape->footprint);
}

bool shape_may_be_remains(const struct shape *shape, const struct event *event)
{
    return event->ost_size * LOOSE_SIZE > shape->ost_size &&
           event->ost_size < SHAPE_DISTORTION * shape->ost_size &&
           event->footprint <= shape->footprint * LOOSE_FOOTPRINT;
}

void picks_add(struct picks *picks, const struct event *event)
{
    if (ARRAY_RESERVE(picks->items, picks->capacity, picks->count + 1) < 0)
        picks->failed = true;
    else
        picks->items[picks->count++] = event;
}

void shape_pick(const struct shape *shape, const struct events *events, double from_s, double to_s,
                struct picks *picks)
{
    const struct event_list *list = &events->of[shape->kind];
    const struct event *end = event_list_from(list, to_s);
    float ratio = shape->strict ? STRICT_SIZE : LOOSE_SIZE;
    float middle = (float)shape->ost_size * (ratio + 1 / ratio) / 2,
          reach = 1.001F * ((float)shape->ost_size * ratio - middle);

    /* Most events fail on their size, and this test of it has a single, predictable branch. */
    for (const struct event *event = event_list_from(list, from_s); event < end; event++)
        if (fabsf(event->ost_size - middle) <= reach && shape_matches(shape, event))
            picks_add(picks, event);
}

double picks_quantile(const struct picks *picks, double share,
                      double (*value)(const struct event *event))
{
    double values[PICKS_SAMPLE];
    size_t count = picks->count < PICKS_SAMPLE ? picks->count : PICKS_SAMPLE;

    for (size_t i = 0; i < count; i++)
        values[i] = value(picks->items[i * picks->count / count]);
    return gsl_stats_select(values, 1, count, (size_t)lround(share * (double)(count - 1)));
}

static double ost_size_of(const struct event *event)
{
    return event->ost_size;
}

static double footprint_of(const struct event *event)
{
    return event->footprint;
}

static double length_of(const struct event *event)
{
    return event->length_s;
}

static double step_of(const struct event *event)
{
    return event->step_s;
}

/* Collisions take OSTs away and add time, so the fit leans the other way. */
void shape_fit(struct shape *shape, const struct picks *picks)
{
    shape->ost_size = picks_quantile(picks, 0.5, ost_size_of);
    shape->footprint = picks_quantile(picks, 0.65, footprint_of);
    shape->length_s = picks_quantile(picks, 0.4, length_of);
    shape->step_s = picks_quantile(picks, 0.5, step_of);
}
