/* Sorting and comparing runs of samples. */
#include "knowledgebase/series/samples.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

static bool counters_differ(const struct sample *a, const struct sample *b)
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
    return (a > b) - (a < b);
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
                *conflicts += counters_differ(next, &samples->items[samples->count - 1]);
        }
    }
    free(copy);
    free(order);
    return status;
}

size_t samples_subtract(struct sample *items, size_t count, const struct samples *known,
                        size_t *conflicts)
{
    size_t kept = 0;

    if (known->count == 0)
        return count;
    for (size_t i = 0, k = 0; i < count; i++) {
        while (k < known->count && known->items[k].time_ms < items[i].time_ms)
            k++;
        if (k < known->count && known->items[k].time_ms == items[i].time_ms)
            *conflicts += counters_differ(&known->items[k], &items[i]);
        else
            items[kept++] = items[i];
    }
    return kept;
}

size_t samples_before(const struct sample *items, size_t count, int64_t time_ms)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (items[middle].time_ms < time_ms)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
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
