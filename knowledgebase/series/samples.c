/* Sorting and comparing runs of samples. */
#include "knowledgebase/series/samples.h"

#include <stdlib.h>
#include <string.h>

#include "common/order.h"

/* Not ARRAY_RESERVE: zeroing the spare half would make all of it resident. */
int samples_reserve(struct samples *samples, size_t more, struct error *err)
{
    if (samples->count + more <= samples->capacity)
        return 0;

    size_t capacity = samples->count + more + samples->count / 2 + 16;
    struct sample *items = reallocarray(samples->items, capacity, sizeof *items);

    if (!items)
        return error_no_memory(err);
    samples->items = items;
    samples->capacity = capacity;
    return 0;
}

void samples_clear(struct samples *samples)
{
    free(samples->items);
    *samples = (struct samples){0};
}

bool samples_differ(const struct sample *a, const struct sample *b)
{
    return a->read_bytes != b->read_bytes || a->write_bytes != b->write_bytes;
}

/* Equal times keep their order, which qsort does not promise. */
static int compare_places(const void *left, const void *right)
{
    const struct sample *a = *(const struct sample *const *)left;
    const struct sample *b = *(const struct sample *const *)right;

    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return COMPARE(a, b);
}

static bool strictly_rising(const struct samples *samples, size_t from)
{
    for (size_t i = from + 1; i < samples->count; i++) {
        if (samples->items[i].time_ms <= samples->items[i - 1].time_ms)
            return false;
    }
    return true;
}

int samples_sort(struct samples *samples, size_t from, size_t *conflicts, struct error *err)
{
    if (strictly_rising(samples, from))
        return 0;

    size_t count = samples->count - from;
    struct sample *copy = calloc(count, sizeof *copy);
    const void **order = calloc(count, sizeof *order);
    int status = copy && order ? 0 : error_no_memory(err);

    if (status == 0) {
        memcpy(copy, samples->items + from, count * sizeof *copy);
        for (size_t i = 0; i < count; i++)
            order[i] = &copy[i];
        qsort(order, count, sizeof *order, compare_places);
        samples->count = from;
        for (size_t i = 0; i < count; i++) {
            const struct sample *next = order[i];

            if (i == 0 || next->time_ms != samples->items[samples->count - 1].time_ms)
                samples->items[samples->count++] = *next;
            else if (conflicts)
                *conflicts += samples_differ(next, &samples->items[samples->count - 1]);
        }
    }
    free(copy);
    free(order);
    return status;
}

/* Whether `part` is `whole` without some of its last digits, or without all of them. */
static bool is_start_of(uint64_t part, uint64_t whole)
{
    while (whole > part)
        whole /= 10;
    return whole == part;
}

static bool is_cut_from(const struct sample *part, const struct sample *whole)
{
    return is_start_of(part->read_bytes, whole->read_bytes) &&
           is_start_of(part->write_bytes, whole->write_bytes);
}

static bool rises(const struct sample *from, const struct sample *to)
{
    return from->read_bytes <= to->read_bytes && from->write_bytes <= to->write_bytes;
}

int samples_subtract(struct sample *items, size_t *count, const struct samples *known,
                     struct samples_fit *fit, struct error *err)
{
    const struct sample *next = known->items;
    size_t kept = 0, k = 0;
    bool differed = false; /* only a file's last sample is cut, so two in a row are not */

    if (known->count == 0)
        return 0;
    for (const struct sample *item = items; item < items + *count; item++) {
        for (; k < known->count && next->time_ms < item->time_ms; k++)
            next++;

        bool is_known = k < known->count && next->time_ms == item->time_ms;
        bool differs = is_known && samples_differ(next, item);
        bool completes = differs && !differed && is_cut_from(next, item);

        if (!is_known && k > 0 && k < known->count && rises(next - 1, next)) {
            fit->between++;
            fit->outside += !rises(next - 1, item) || !rises(item, next);
        }
        fit->conflicts += differs && !completes && (differed || !is_cut_from(item, next));
        differed = differs;
        if (completes && samples_reserve(&fit->cut, 1, err) < 0)
            return -1;
        if (completes)
            fit->cut.items[fit->cut.count++] = *next;
        if (!is_known || completes)
            items[kept++] = *item;
    }
    *count = kept;
    return 0;
}

size_t samples_remove(struct samples *samples, int64_t from_ms, int64_t to_ms)
{
    size_t from = samples_before(samples->items, samples->count, from_ms);
    size_t to = samples_before(samples->items, samples->count, to_ms);

    if (to <= from)
        return 0;
    memmove(samples->items + from, samples->items + to,
            (samples->count - to) * sizeof *samples->items);
    samples->count -= to - from;
    return to - from;
}

size_t samples_before(const struct sample *items, size_t count, int64_t time_ms)
{
    return LOWER_BOUND(i, count, items[i].time_ms < time_ms);
}

static double rise(uint64_t from, uint64_t to)
{
    return to > from ? (double)(to - from) : 0;
}

double samples_rate(const struct sample *from, const struct sample *to)
{
    double bytes =
        rise(from->read_bytes, to->read_bytes) + rise(from->write_bytes, to->write_bytes);

    return bytes > 0 ? bytes * 1000 / (double)(to->time_ms - from->time_ms) : 0;
}
