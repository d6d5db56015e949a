/* One pass over a day's traffic, an OST at a time. */
#include "miner/attribution/slice.h"

#include <math.h>
#include <stdlib.h>

#include "common/hash.h"
#include "knowledgebase/ost_list.h"
#include "knowledgebase/traffic.h"
#include "miner/attribution/pulses.h"
#include "miner/demand/rate_series.h"

/* Change it with anything that changes a slice's events, so that cached ones are made again. */
#define REDUCTION_VERSION "3"
/* Read on each side, so that a burst or a stream across midnight is seen whole. */
#define MARGIN_MS ((int64_t)(2.5 * EVENT_LONGEST_BURST_S * 1000))

struct reduction {
    struct ost_list osts;
    size_t next_ost;
    struct pulse_finder finder;
    float *sums[EVENT_KNOWN]; /* over the OSTs, for each cell; of the kinds from EVENT_TOTAL on */
    uint32_t *known;          /* OSTs with a value in each cell */
    uint32_t most_known;
};

static int64_t first_ms(const struct kb_burst_cache *cached)
{
    return cached->slice * SLICE_S * 1000 - MARGIN_MS;
}

static int64_t end_ms(const struct kb_burst_cache *cached)
{
    return (cached->slice + 1) * SLICE_S * 1000 + MARGIN_MS;
}

int slice_stamp(struct kb *kb, const struct settings *settings, struct kb_burst_cache *cached,
                struct error *err)
{
    struct ost_list osts;
    uint64_t stamp;

    cached->fingerprint = 0;
    if (kb_traffic_fingerprint(kb, cached->filesystem, first_ms(cached), end_ms(cached), &stamp,
                               err) < 0)
        return -1;
    if (stamp == 0)
        return 0;

    int status = ost_list_read(&osts, kb, settings, cached->filesystem, err);

    cached->fingerprint = hash_text(stamp ^ osts.hash, REDUCTION_VERSION);
    ost_list_release(&osts);
    return status;
}

/* Every sample passes here, so it has no branch. */
static void add_to_totals(struct reduction *reduction, const struct traffic_grid *row)
{
    const float *restrict written = row->write_bytes_per_s, *restrict read = row->read_bytes_per_s;
    float *restrict writes = reduction->sums[EVENT_TOTAL + EVENT_WRITES];
    float *restrict reads = reduction->sums[EVENT_TOTAL + EVENT_READS];
    uint32_t *restrict known = reduction->known;

    for (size_t i = 0, length = row->length; i < length; i++) {
        known[i] += !isnan(written[i]);
        writes[i] += written[i] > 0 ? written[i] : 0;
        reads[i] += read[i] > 0 ? read[i] : 0;
    }
}

static int add_row(void *arg, const char *target, struct traffic_grid *row, struct error *err)
{
    struct reduction *reduction = arg;
    size_t ost = reduction->next_ost++;
    uint16_t number = reduction->osts.pools[ost];

    (void)target;
    reduction->finder.capacity_bytes_per_s = reduction->osts.bytes_per_s[ost];

    add_to_totals(reduction, row);
    if (pulses_find(&reduction->finder, row->write_bytes_per_s, EVENT_WRITES, number, err) < 0)
        return -1;
    return pulses_find(&reduction->finder, row->read_bytes_per_s, EVENT_READS, number, err);
}

/* Time is known where over half as many OSTs report as at the best moment of the day. */
static int add_known(const struct reduction *reduction, double origin_s, double from_s,
                     struct events *events, struct error *err)
{
    const struct pulse_finder *finder = &reduction->finder;

    for (size_t i = 0; i < finder->length; i++) {
        struct ost_event span = {.start_s = fmax(from_s, origin_s + (double)i * finder->step_s),
                                 .step_s = (float)finder->step_s};

        while (i < finder->length && 2 * reduction->known[i] > reduction->most_known)
            i++;
        span.length_s =
            (float)(fmin(from_s + SLICE_S, origin_s + (double)i * finder->step_s) - span.start_s);
        if (span.length_s > 0 && event_list_add(&events->of[EVENT_KNOWN], &span, err) < 0)
            return -1;
    }
    return 0;
}

/* An OST without a value is taken to carry as much as the others. */
static int add_totals(const struct reduction *reduction, int kind, double origin_s, double from_s,
                      struct events *events, struct error *err)
{
    double step_s = reduction->finder.step_s;
    struct rate_series minutes = {0};
    int status = rate_series_init(&minutes, from_s, from_s + SLICE_S, err);

    for (size_t i = 0; i < reduction->finder.length && status == 0; i++)
        if (2 * reduction->known[i] > reduction->most_known)
            rate_series_add(
                &minutes, origin_s + (double)i * step_s, origin_s + (double)(i + 1) * step_s,
                (double)reduction->sums[kind][i] * reduction->most_known / reduction->known[i]);
    if (status == 0)
        status = rate_series_finish(&minutes, err);
    for (size_t i = 0; i < minutes.length && status == 0; i++) {
        struct ost_event total = {.start_s = from_s + (double)i * minutes.step_s,
                                  .length_s = (float)minutes.step_s,
                                  .size = (float)minutes.rates[i],
                                  .step_s = (float)step_s};

        if (isfinite(total.size))
            status = event_list_add(&events->of[kind], &total, err);
    }
    rate_series_release(&minutes);
    return status;
}

static bool allocate_cells(struct reduction *reduction)
{
    size_t length = reduction->finder.length;
    float *sums = calloc((EVENT_KNOWN - EVENT_TOTAL) * length, sizeof *sums);

    for (int kind = EVENT_TOTAL; sums && kind < EVENT_KNOWN; kind++)
        reduction->sums[kind] = sums + (size_t)(kind - EVENT_TOTAL) * length;
    for (int direction = 0; direction < EVENT_DIRECTIONS; direction++)
        reduction->finder.bases[direction] = reduction->sums[EVENT_SUSTAINED + direction];
    reduction->known = calloc(length, sizeof *reduction->known);
    return sums && reduction->known;
}

static int find_events(struct kb *kb, const struct settings *settings,
                       const struct kb_burst_cache *cached, struct events *events,
                       struct error *err)
{
    const char *filesystem = cached->filesystem;
    struct traffic_grid axis;

    if (kb_traffic_axis(kb, filesystem, first_ms(cached), end_ms(cached), &axis, err) < 0)
        return -1;
    if (axis.length == 0)
        return 0;

    double origin_s = (double)axis.start_ms / 1000, from_s = (double)(cached->slice * SLICE_S);
    struct reduction reduction = {

        .finder = {.length = axis.length, .step_s = (double)axis.step_ms / 1000},
    };
    int status = allocate_cells(&reduction)
                     ? ost_list_read(&reduction.osts, kb, settings, filesystem, err)
                     : error_no_memory(err);

    if (status == 0)
        status = kb_traffic_rows(kb, filesystem, &axis, add_row, &reduction, err);
    reduction.finder.capacity_bytes_per_s = reduction.osts.least_bytes_per_s;
    if (status == 0)
        status = pulses_group(&reduction.finder, origin_s, from_s, from_s + SLICE_S, events, err);
    for (size_t i = 0; status == 0 && i < axis.length; i++)
        if (reduction.known[i] > reduction.most_known)
            reduction.most_known = reduction.known[i];
    if (status == 0)
        status = add_known(&reduction, origin_s, from_s, events, err);
    for (int kind = EVENT_TOTAL; kind < EVENT_KNOWN && status == 0; kind++)
        status = add_totals(&reduction, kind, origin_s, from_s, events, err);
    pulse_finder_release(&reduction.finder);
    free(reduction.sums[EVENT_TOTAL]);
    ost_list_release(&reduction.osts);
    free(reduction.known);
    return status;
}

int slice_reduce(struct kb *kb, const struct settings *settings, struct kb_burst_cache *cached,
                 struct error *err)
{
    struct events events = {0};

    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status = slice_stamp(kb, settings, cached, err);

    if (status == 0)
        status = find_events(kb, settings, cached, &events, err);
    kb_view_end(kb);

    if (status == 0)
        status = events_encode(&events, &cached->data, &cached->size, err);
    events_release(&events);
    return status;
}
