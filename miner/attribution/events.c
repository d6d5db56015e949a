/* Lists of events, and their stored form: nine little-endian words each, then a CRC-32. */
#include "miner/attribution/events.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/array.h"

#define WORD_BYTES sizeof(uint32_t)
#define LAYER_BIT (UINT32_C(1) << 31)
#define EVENT_BYTES (9 * WORD_BYTES)

int event_list_add(struct event_list *list, const struct ost_event *event, struct error *err)
{
    if (ARRAY_RESERVE(list->items, list->capacity, list->count + 1) < 0)
        return error_no_memory(err);
    list->items[list->count++] = *event;
    return 0;
}

const struct ost_event *event_list_from(const struct event_list *list, double time_s)
{
    const struct ost_event *low = list->items;

    if (list->count == 0)
        return low;
    /* This form of the search compiles without a branch to mispredict. */
    for (size_t count = list->count; count > 1; count -= count / 2)
        low = low[count / 2].start_s < time_s ? low + count / 2 : low;
    return low + (low->start_s < time_s);
}

static int compare_events(const void *left, const void *right)
{
    const struct ost_event *a = left, *b = right;

    if (a->start_s != b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

void events_sort(struct events *events)
{
    for (struct event_list *list = events->of; list < events->of + EVENT_KINDS; list++)
        if (list->count > 1)
            qsort(list->items, list->count, sizeof *list->items, compare_events);
}

void events_release(struct events *events)
{
    for (int kind = 0; kind < EVENT_KINDS; kind++)
        free(events->of[kind].items);
    *events = (struct events){0};
}

double events_known_s(const struct events *events, double from_s, double to_s)
{
    const struct event_list *known = &events->of[EVENT_KNOWN];
    const struct ost_event *span = event_list_from(known, from_s);
    double known_s = 0;

    if (span > known->items)
        span--;
    for (; span < event_list_end(known) && span->start_s < to_s; span++)
        known_s +=
            fmax(0, fmin(to_s, span->start_s + span->length_s) - fmax(from_s, span->start_s));
    return known_s;
}

static uint8_t *put_word(uint8_t *out, uint32_t word)
{
    word = htole32(word);
    return mempcpy(out, &word, sizeof word);
}

static uint8_t *put_real(uint8_t *out, float real)
{
    uint32_t word;

    memcpy(&word, &real, sizeof word);
    return put_word(out, word);
}

static uint32_t get_word(const uint8_t *in, size_t index)
{
    uint32_t word;

    memcpy(&word, in + index * sizeof word, sizeof word);
    return le32toh(word);
}

static float get_real(const uint8_t *in, size_t index)
{
    uint32_t word = get_word(in, index);
    float real;

    memcpy(&real, &word, sizeof real);
    return real;
}

static uint8_t *put_event(uint8_t *out, const struct ost_event *event, uint32_t kind)
{
    uint64_t start_ms = (uint64_t)fmax(0, event->start_s * 1000);

    out = put_word(out, (uint32_t)start_ms);
    out = put_word(out, (uint32_t)(start_ms >> 32) | (uint32_t)event->cells << 16);
    out = put_real(out, event->length_s);
    out = put_real(out, event->ost_size);
    out = put_real(out, event->size);
    out = put_real(out, event->step_s);
    out = put_word(out, event->footprint);
    out = put_word(out, event->hidden | (event->layer ? LAYER_BIT : 0));
    return put_word(out, kind | (uint32_t)event->pool << 16);
}

static uint16_t get_event(const uint8_t *in, struct ost_event *event)
{
    *event = (struct ost_event){
        .start_s = (double)(get_word(in, 0) | (uint64_t)(uint16_t)get_word(in, 1) << 32) / 1000,
        .cells = (uint16_t)(get_word(in, 1) >> 16),
        .length_s = get_real(in, 2),
        .ost_size = get_real(in, 3),
        .size = get_real(in, 4),
        .step_s = get_real(in, 5),
        .footprint = get_word(in, 6),
        .hidden = get_word(in, 7) & ~LAYER_BIT,
        .layer = (get_word(in, 7) & LAYER_BIT) != 0,
        .pool = (uint16_t)(get_word(in, 8) >> 16),
    };
    return (uint16_t)get_word(in, 8);
}

int events_encode(const struct events *events, uint8_t **data, size_t *size, struct error *err)
{
    uint8_t *out;

    *size = WORD_BYTES;
    for (int kind = 0; kind < EVENT_KINDS; kind++)
        *size += events->of[kind].count * EVENT_BYTES;
    if (!(out = *data = malloc(*size)))
        return error_no_memory(err);
    for (uint32_t kind = 0; kind < EVENT_KINDS; kind++)
        for (size_t i = 0; i < events->of[kind].count; i++)
            out = put_event(out, &events->of[kind].items[i], kind);
    put_word(out, (uint32_t)crc32_z(0, *data, *size - WORD_BYTES));
    return 0;
}

static bool is_sound(const struct ost_event *event)
{
    return event->length_s > 0 && event->ost_size > 0 && event->size > 0 && event->step_s > 0 &&
           isfinite(event->length_s + event->ost_size + event->size + event->step_s) &&
           event->footprint > 0;
}

bool events_check(const uint8_t *data, size_t size)
{
    struct ost_event event;

    if (size % EVENT_BYTES != WORD_BYTES ||
        get_word(data + size - WORD_BYTES, 0) != crc32_z(0, data, size - WORD_BYTES))
        return false;
    for (size_t i = 0; i < size / EVENT_BYTES; i++) {
        uint16_t kind = get_event(data + i * EVENT_BYTES, &event);

        if (kind >= EVENT_KINDS || !(kind < EVENT_TOTAL ? is_sound(&event) : isfinite(event.size)))
            return false;
    }
    return true;
}

int events_decode(struct events *events, const uint8_t *data, size_t size, struct error *err)
{
    struct ost_event event;

    for (size_t i = 0; i < size / EVENT_BYTES; i++) {
        uint16_t kind = get_event(data + i * EVENT_BYTES, &event);

        if (event_list_add(&events->of[kind], &event, err) < 0)
            return -1;
    }
    return 0;
}
