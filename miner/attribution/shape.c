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

struct shape shape_of(const struct ost_event *event, int kind)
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
bool shape_matches(const struct shape *shape, const struct ost_event *event)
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
bool shape_may_hide_in(const struct shape *shape, const struct ost_event *event)
{
    return is_within(event->footprint, shape->footprint, STRICT_FOOTPRINT, 0) ||
           (event->ost_size * LOOSE_SIZE >= shape->ost_size &&
            2.0 * (event->footprint + event->hidden) >= shape->footprint);
}

bool shape_may_be_fragment(const struct shape *shape, const struct ost_event *event)
{
    return event->ost_size * LOOSE_SIZE > shape->ost_size &&
           event->ost_size < SHAPE_DISTORTION * shape->ost_size &&
           event->footprint <= shape->footprint * LOOSE_FOOTPRINT;
}

void selection_add(struct selection *selection, const struct ost_event *event)
{
    if (ARRAY_RESERVE(selection->items, selection->capacity, selection->count + 1) < 0)
        selection->failed = true;
    else
        selection->items[selection->count++] = event;
}

void shape_pick(const struct shape *shape, const struct events *events, double from_s, double to_s,
                struct selection *selection)
{
    const struct event_list *list = &events->of[shape->kind];
    const struct ost_event *end = event_list_from(list, to_s);
    float ratio = shape->strict ? STRICT_SIZE : LOOSE_SIZE;
    float middle = (float)shape->ost_size * (ratio + 1 / ratio) / 2,
          reach = 1.001F * ((float)shape->ost_size * ratio - middle);

    /* Most events fail on their size, and this test of it has a single, predictable branch. */
    for (const struct ost_event *event = event_list_from(list, from_s); event < end; event++)
        if (fabsf(event->ost_size - middle) <= reach && shape_matches(shape, event))
            selection_add(selection, event);
}

double selection_quantile(const struct selection *selection, double share,
                          double (*value)(const struct ost_event *event))
{
    double values[SELECTION_SAMPLE];
    size_t count = selection->count < SELECTION_SAMPLE ? selection->count : SELECTION_SAMPLE;

    for (size_t i = 0; i < count; i++)
        values[i] = value(selection->items[i * selection->count / count]);
    return gsl_stats_select(values, 1, count, (size_t)lround(share * (double)(count - 1)));
}

static double ost_size_of(const struct ost_event *event)
{
    return event->ost_size;
}

static double footprint_of(const struct ost_event *event)
{
    return event->footprint;
}

static double length_of(const struct ost_event *event)
{
    return event->length_s;
}

static double step_of(const struct ost_event *event)
{
    return event->step_s;
}

/* Collisions take OSTs away and add time, so the fit leans the other way. */
void shape_fit(struct shape *shape, const struct selection *selection)
{
    shape->ost_size = selection_quantile(selection, 0.5, ost_size_of);
    shape->footprint = selection_quantile(selection, 0.65, footprint_of);
    shape->length_s = selection_quantile(selection, 0.4, length_of);
    shape->step_s = selection_quantile(selection, 0.5, step_of);
}
