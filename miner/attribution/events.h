/* What the traffic is reduced to: the things that happen on several OSTs together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

/* Traffic that lasts longer is a stream: bursts can ride on it. */
#define EVENT_LONGEST_BURST_S 900.0

enum event_direction {
    EVENT_WRITES,
    EVENT_READS,
    EVENT_DIRECTIONS,
};

/* Add a direction to all but the last. */
enum event_kind {
    EVENT_BURST = 0,
    EVENT_RISE = EVENT_DIRECTIONS,          /* of a stream */
    EVENT_TOTAL = 2 * EVENT_DIRECTIONS,     /* a minute's mean rate over all OSTs, as its size */
    EVENT_SUSTAINED = 3 * EVENT_DIRECTIONS, /* the part of that which streams make up */
    EVENT_KNOWN = 4 * EVENT_DIRECTIONS,     /* a span in which most OSTs were sampled */
    EVENT_KINDS,
};

/* Sizes are bytes for a burst, and bytes per second for the other kinds. */
struct ost_event {
    double start_s;
    float length_s;
    float ost_size; /* the median over its OSTs, which a collision on a few does not move */
    float size;     /* the sum */
    float step_s;   /* of the samples */
    uint32_t footprint;
    uint32_t hidden : 31; /* OSTs that were busy otherwise as it began, and may belong to it */
    uint32_t layer : 1;   /* other events may hold some of its bytes too */
    uint32_t owner;       /* the application that has taken it, counting from 1; never stored */
    uint16_t cells;       /* samples that it touches; 0 for a step in the base */
    uint16_t pool;        /* as ost_list.h numbers them; 0 if no one pool holds it */
};

/* One OST's share of an event. Times count cells of its row, and `size` is as above. */
struct pulse {
    float start;
    float length;
    float size;
    uint16_t cells;
    uint16_t pool;
};

/* Starts zeroed. */
struct event_list {
    struct ost_event *items;
    size_t count;
    size_t capacity;
};

/* One file system's events, each list in order of time. Starts zeroed. */
struct events {
    struct event_list of[EVENT_KINDS];
};

int event_list_add(struct event_list *list, const struct ost_event *event, struct error *err);

/* The first event that starts at or after `time_s`; event_list_end if there is none. */
const struct ost_event *event_list_from(const struct event_list *list, double time_s);

static inline const struct ost_event *event_list_end(const struct event_list *list)
{
    return list->count ? list->items + list->count : list->items;
}

/* Visits the events that start in [from_s, to_s). */
#define EVENTS_EACH(each, list, from_s, to_s)                            \
    for (const struct ost_event *(each) = event_list_from(list, from_s); \
         (each) < event_list_end(list) && (each)->start_s < (to_s); (each)++)

void events_sort(struct events *events);
void events_release(struct events *events);

/* How much of [from_s, to_s) was sampled. */
double events_known_s(const struct events *events, double from_s, double to_s);

/* The events in a form that is the same on every machine. Free *data. */
int events_encode(const struct events *events, uint8_t **data, size_t *size, struct error *err);

/* Whether `data` is whole, as events_encode made it. */
bool events_check(const uint8_t *data, size_t size);

/* Appends checked data, which must be later than what `events` holds. */
int events_decode(struct events *events, const uint8_t *data, size_t size, struct error *err);
