/* Joins the OSTs' pulses into events. Which OSTs they are on, or in what order, does not matter. */
#include <math.h>
#include <stdlib.h>

#include "miner/attribution/pulses.h"
#include "miner/math/median.h"

/* Starts count as together within the largest of these. */
#define TOGETHER_STEPS 0.7
#define TOGETHER_S 3.0
#define TOGETHER_SHARE 0.05    /* of the length */
#define STEPS_TOGETHER_S 100.0 /* for rises, which a burst beside them moves */
#define SIZE_RATIO 2.0F
#define SMALLEST_BURST_S 1.5 /* of one OST at capacity */
#define SMALLEST_STREAM 0.1  /* of one OST's capacity */
#define POOL_SHARE 0.9
#define SAME_SIZE 0.12F
#define FEWEST_LAYERED 3 /* OSTs: on fewer, a layer is as likely noise */

struct grouper {
    const struct pulse_finder *finder;
    double origin_s, from_s, to_s;
    struct events *events;
    int kind;
    bool layered;               /* the second reading of the bursts */
    size_t whole_count;         /* the events of the first */
    const struct pulse *pulses; /* by start */
    size_t count;
    bool *taken;
    size_t *members;
    size_t member_count;
    double *values;
    int32_t *busy; /* OSTs with a pulse in each cell */
};

static bool is_burst(const struct grouper *grouper)
{
    return grouper->kind < EVENT_RISE;
}

/* A counting sort by cell, which also counts the busy OSTs. Within a cell the order is the OSTs'.
 */
static int sort_pulses(struct grouper *grouper, const struct pulse_list *list, struct pulse *sorted)
{
    size_t length = grouper->finder->length;
    size_t *places = calloc(length + 2, sizeof *places);

    if (!places)
        return -1;
    for (const struct pulse *pulse = list->items; pulse < list->items + list->count; pulse++) {
        size_t cell = (size_t)pulse->start;

        places[cell + 1]++;
        grouper->busy[cell]++;
        grouper->busy[cell + pulse->cells < length ? cell + pulse->cells : length]--;
    }
    for (size_t cell = 1; cell <= length; cell++) {
        places[cell] += places[cell - 1];
        grouper->busy[cell] += grouper->busy[cell - 1];
    }
    for (size_t i = 0; i < list->count; i++)
        sorted[places[(size_t)list->items[i].start]++] = list->items[i];
    free(places);
    return 0;
}

/* In cells. */
static double reach(const struct grouper *grouper, const struct pulse *pulse)
{
    double step_s = grouper->finder->step_s;

    if (!is_burst(grouper))
        return fmax(1, STEPS_TOGETHER_S / step_s);
    return fmax(fmax(TOGETHER_STEPS, TOGETHER_S / step_s), TOGETHER_SHARE * pulse->length);
}

/* Makes the free pulses from `first` on that are like `model` the members. */
static void gather(struct grouper *grouper, size_t first, const struct pulse *model)
{
    float within = (float)reach(grouper, model);

    grouper->member_count = 0;
    for (size_t i = first; i < grouper->count; i++) {
        const struct pulse *pulse = &grouper->pulses[i];

        if (pulse->start > model->start + within + 1)
            break;
        if (!grouper->taken[i] && fabsf(pulse->start - model->start) <= within &&
            pulse->size < SIZE_RATIO * model->size && SIZE_RATIO * pulse->size > model->size)
            grouper->members[grouper->member_count++] = i;
    }
}

#define MEMBERS_MEDIAN(grouper, member, result)                                     \
    do {                                                                            \
        for (size_t i = 0; i < (grouper)->member_count; i++)                        \
            (grouper)->values[i] = (grouper)->pulses[(grouper)->members[i]].member; \
        (result).member = median_of((grouper)->values, (grouper)->member_count);    \
    } while (0)

static struct pulse typical_member(struct grouper *grouper)
{
    struct pulse typical = grouper->pulses[grouper->members[0]];

    if (grouper->member_count > 1) {
        MEMBERS_MEDIAN(grouper, start, typical);
        MEMBERS_MEDIAN(grouper, length, typical);
        MEMBERS_MEDIAN(grouper, size, typical);
    }
    return typical;
}

static struct ost_event describe(struct grouper *grouper, double size)
{
    double step_s = grouper->finder->step_s, count = (double)grouper->member_count, in_pool = 0;
    struct pulse typical = typical_member(grouper);

    MEMBERS_MEDIAN(grouper, cells, typical);
    MEMBERS_MEDIAN(grouper, pool, typical);
    for (size_t i = 0; i < grouper->member_count; i++)
        in_pool += grouper->pulses[grouper->members[i]].pool == typical.pool;
    return (struct ost_event){
        .start_s = grouper->origin_s + typical.start * step_s,
        .length_s = (float)(typical.length * step_s),
        .ost_size = typical.size,
        .size = (float)size,
        .step_s = (float)step_s,
        .footprint = (uint32_t)count,
        .hidden = (uint32_t)fmax(0, grouper->busy[(size_t)typical.start] - count),
        .layer = grouper->layered,
        .cells = typical.cells,
        .pool = in_pool >= POOL_SHARE * count ? typical.pool : 0,
    };
}

/* Whether the first reading, which is sorted, has this burst. It is then given the better view. */
static bool is_known(struct grouper *grouper, const struct ost_event *event)
{
    struct event_list *list = &grouper->events->of[grouper->kind];
    struct event_list whole = {.items = list->items, .count = grouper->whole_count};

    EVENTS_EACH(known, &whole, event->start_s - event->step_s, event->start_s + event->step_s) {
        struct ost_event *same = list->items + (known - list->items);

        if (fabsf(known->ost_size - event->ost_size) > SAME_SIZE * known->ost_size)
            continue;
        if (event->footprint > known->footprint) {
            same->size *= (float)event->footprint / (float)known->footprint;
            same->footprint = event->footprint;
            same->layer = true;
        }
        return true;
    }
    return false;
}

static int take_members(struct grouper *grouper, struct error *err)
{
    double smallest = is_burst(grouper) ? SMALLEST_BURST_S : SMALLEST_STREAM, size = 0;

    for (size_t i = 0; i < grouper->member_count; i++) {
        grouper->taken[grouper->members[i]] = true;
        size += grouper->pulses[grouper->members[i]].size;
    }
    if (size < smallest * grouper->finder->capacity_bytes_per_s)
        return 0;

    struct ost_event event = describe(grouper, size);

    if (grouper->layered && (event.footprint < FEWEST_LAYERED || is_known(grouper, &event)))
        return 0;
    if (event.start_s < grouper->from_s || event.start_s >= grouper->to_s)
        return 0;
    return event_list_add(&grouper->events->of[grouper->kind], &event, err);
}

/* The earliest pulse is an outlier of its group, so the group is gathered again around its middle.
 * That may leave the earliest out; it then gets another turn. */
static int group_all(struct grouper *grouper, struct error *err)
{
    for (size_t first = 0; first < grouper->count; first++) {
        while (!grouper->taken[first]) {
            gather(grouper, first, &grouper->pulses[first]);
            if (grouper->member_count > 1) {
                struct pulse middle = typical_member(grouper);

                gather(grouper, first, &middle);
            }
            if (grouper->member_count == 0)
                grouper->members[grouper->member_count++] = first;
            if (take_members(grouper, err) < 0)
                return -1;
        }
    }
    return 0;
}

static int group_kind(struct grouper grouper, const struct pulse_list *list, struct error *err)
{
    if (list->count == 0)
        return 0;

    struct pulse *sorted = calloc(list->count, sizeof *sorted);
    int status;

    grouper.pulses = sorted;
    grouper.count = list->count;
    grouper.taken = calloc(list->count, sizeof *grouper.taken);
    grouper.members = calloc(list->count, sizeof *grouper.members);
    grouper.values = calloc(list->count, sizeof *grouper.values);
    grouper.busy = calloc(grouper.finder->length + 1, sizeof *grouper.busy);
    if (sorted && grouper.taken && grouper.members && grouper.values && grouper.busy &&
        sort_pulses(&grouper, list, sorted) == 0)
        status = group_all(&grouper, err);
    else
        status = error_no_memory(err);
    free(grouper.busy);
    free(grouper.values);
    free(grouper.members);
    free(grouper.taken);
    free(sorted);
    return status;
}

int pulses_group(struct pulse_finder *finder, double origin_s, double from_s, double to_s,
                 struct events *events, struct error *err)
{
    struct grouper grouper = {
        .finder = finder, .origin_s = origin_s, .from_s = from_s, .to_s = to_s, .events = events};

    for (grouper.kind = 0; grouper.kind < EVENT_TOTAL; grouper.kind++)
        if (group_kind(grouper, &finder->of[grouper.kind], err) < 0)
            return -1;
    events_sort(events);
    grouper.layered = true;
    for (int direction = 0; direction < EVENT_DIRECTIONS; direction++) {
        grouper.kind = EVENT_BURST + direction;
        grouper.whole_count = events->of[grouper.kind].count;
        if (group_kind(grouper, &finder->layered[direction], err) < 0)
            return -1;
    }
    events_sort(events);
    return 0;
}
