/* One OST's share of an event, found in that OST's rates alone. */
#pragma once

#include "miner/attribution/events.h"

struct pulse_list {
    struct pulse *items;
    size_t count;
    size_t capacity;
};

/* Collects the pulses of rows that share a time axis. Set the first four; the rest start zeroed.
 */
struct pulse_finder {
    size_t length;
    double step_s;
    double capacity_bytes_per_s;    /* of one OST */
    float *bases[EVENT_DIRECTIONS]; /* for each cell: the rows' streams are added to it */
    struct pulse_list of[EVENT_TOTAL];
    /* The bursts once more, taken apart where they seem to overlap. A burst whose own rate varies
     * looks the same, so neither reading can replace the other. */
    struct pulse_list layered[EVENT_DIRECTIONS];
    float *scratch;
};

/* Adds the pulses of one row, in which NAN is unknown. Overwrites the row. */
int pulses_find(struct pulse_finder *finder, float *bytes_per_s, enum event_direction direction,
                uint16_t pool, struct error *err);

void pulse_finder_release(struct pulse_finder *finder);

/* Joins the pulses that begin together with like sizes into events. The first cell of the rows
 * starts at `origin_s`; events that start outside [from_s, to_s) are left out. */
int pulses_group(struct pulse_finder *finder, double origin_s, double from_s, double to_s,
                 struct events *events, struct error *err);
