/* Lays a chain of bursts out in time, as a run without contention would make them. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "miner/math/median.h"
#include "miner/signature/layout.h"

#define ALONE 1.3       /* times the application's low crowding: a flow that met no other */
#define RATE_SPREAD 0.4 /* the most that one flow's rate strays from the application's */
#define TRIM 0.15       /* of the rates at each end, before their mean */
#define POOL_VOLUME 0.1
#define MAX_SPREAD 0.6 /* of a burst's length, so that it keeps its height */
#define SHIFTS 9

static double length_of(const struct flow *flow)
{
    return flow->end_s - flow->start_s;
}

static double bytes_of(const struct flow *flow)
{
    return flow->bytes;
}

static double rate_of(const struct flow *flow)
{
    return gsl_stats_mean(flow->bytes_per_s + 1, 1, flow->cells - 2);
}

static double peak_of(const struct flow *flow)
{
    return flow->peak_bytes_per_s;
}

static double unevenness_of(const struct flow *flow)
{
    return flow->unevenness;
}

static double crowding_of(const struct flow *flow)
{
    return flow->crowding;
}

/* Gathers a measure of the clean flows of at least `min_cells` that had their OSTs to themselves.
 */
static size_t gather(struct layout *layout, size_t min_cells, double (*of)(const struct flow *))
{
    size_t count = 0;

    for (size_t k = 0; k < layout->chain.count; k++) {
        const struct link *link = &layout->chain.links[k];

        for (size_t run = 0; run < layout->set->count; run++)
            if (layout_was_alone(layout, link, run) && link->flows[run]->cells >= min_cells)
                layout->scratch[count++] = of(link->flows[run]);
    }
    return count;
}

/* Learns how the application's bursts look when they are alone. */
static void learn_habits(struct layout *layout)
{
    double *values = layout->scratch;
    size_t count = gather(layout, 1, crowding_of);

    layout->max_crowding = ALONE * gsl_stats_select(values, 1, count, count / 4);
    layout->unevenness = median_of(values, gather(layout, 1, unevenness_of));
    count = gather(layout, 3, rate_of);
    if (count > 0) {
        gsl_sort(values, 1, count);
        layout->bytes_per_s = gsl_stats_trmean_from_sorted_data(TRIM, values, 1, count);
    } else {
        count = gather(layout, 1, peak_of);
        layout->bytes_per_s = gsl_stats_select(values, 1, count, count * 9 / 10);
    }
}

/* Takes a burst's volume from all the flows of about its size that were alone. */
static void pool_volume(struct layout *layout, struct link *link)
{
    size_t count = gather(layout, 1, bytes_of), alike = 0;

    for (size_t i = 0; i < count; i++)
        if (fabs(layout->scratch[i] - link->bytes) <= POOL_VOLUME * link->bytes)
            layout->scratch[alike++] = layout->scratch[i];
    if (alike > 0)
        link->bytes = median_of(layout->scratch, alike);
}

/* A flow that fills no cell does not show its rate. The application's longer ones do. */
static void sharpen_short_flows(struct layout *layout)
{
    for (size_t k = 0; k < layout->chain.count; k++) {
        for (size_t run = 0; run < layout->set->count; run++) {
            struct flow *flow = layout->chain.links[k].flows[run];

            if (flow)
                flow_place_edges(flow, fmax(layout->bytes_per_s, flow->peak_bytes_per_s),
                                 layout->set->step_s);
        }
    }
}

/* The clean flows that were alone; or, failing that, the shortest. */
static size_t choose_flows(const struct layout *layout, const struct link *link,
                           const struct flow **flows)
{
    const struct flow *shortest = NULL;
    size_t count = 0;

    for (size_t run = 0; run < layout->set->count; run++) {
        const struct flow *flow = link->flows[run];

        if (!link->clean[run])
            continue;
        if (layout_was_alone(layout, link, run))
            flows[count++] = flow;
        if (!shortest || length_of(flow) < length_of(shortest))
            shortest = flow;
    }
    if (count == 0 && shortest)
        flows[count++] = shortest;
    return count;
}

/* At the application's usual rate, unless this burst clearly has one of its own. */
static double burst_s(const struct layout *layout, const struct link *link)
{
    const struct flow *flows[SIGNATURE_MAX_RUNS];
    double lengths[SIGNATURE_MAX_RUNS], usual_s = link->bytes / layout->bytes_per_s;
    size_t count = choose_flows(layout, link, flows);

    for (size_t i = 0; i < count; i++)
        lengths[i] = length_of(flows[i]);

    double own_s = median_of(lengths, count);
    double doubt_s = (RATE_SPREAD * usual_s + layout->set->step_s) / sqrt((double)count);
    return fabs(own_s - usual_s) > doubt_s ? own_s : usual_s;
}

/* Spreads a rate over [from_s, to_s). */
static void add_rate(struct signature *signature, double from_s, double to_s, double bytes_per_s)
{
    for (size_t i = (size_t)fmax(0, from_s); i < signature->seconds && (double)i < to_s; i++)
        signature->bytes_per_s[i] +=
            bytes_per_s * (fmin(to_s, (double)i + 1) - fmax(from_s, (double)i));
}

/* Adds the mean shape of the link's flows from `start_s` on, and returns where it ends. Its edges
 * are as soft as that time is uncertain. */
static double add_burst(struct signature *signature, const struct layout *layout,
                        const struct link *link, double start_s, double error_s)
{
    const struct flow *flows[SIGNATURE_MAX_RUNS];
    size_t count = choose_flows(layout, link, flows);
    double duration_s = link->duration_s;
    double spread_s = fmin(sqrt(12) * error_s, MAX_SPREAD * duration_s);

    for (size_t i = 0; i < count; i++) {
        const struct flow *flow = flows[i];
        double scale = duration_s / length_of(flow), cell_s = scale * layout->set->step_s;
        double from_s = start_s + scale * (flow->first_cell_s - flow->start_s);
        double weight = layout->unevenness * link->bytes / flow->bytes / scale / (double)count;

        for (size_t cell = 0; cell < flow->cells; cell++) {
            for (int shift = 0; shift < SHIFTS; shift++) {
                double at_s =
                    from_s + (double)cell * cell_s + spread_s * ((shift + 0.5) / SHIFTS - 0.5);

                add_rate(signature, at_s, at_s + cell_s, weight * flow->bytes_per_s[cell] / SHIFTS);
            }
        }
    }
    return start_s + duration_s;
}

/* How long the runs go on after the last burst that each shows, less the bursts that follow. */
static double length_s(const struct layout *layout)
{
    double lengths[SIGNATURE_MAX_RUNS], at_s = 0;

    for (size_t run = 0; run < layout->set->count; run++)
        lengths[run] = layout->set->items[run].duration_s;
    for (size_t k = 0; k < layout->chain.count; k++) {
        const struct link *link = &layout->chain.links[k];

        at_s += link->gap_s + link->duration_s;
        for (size_t run = 0; run < layout->set->count; run++)
            if (link->clean[run])
                lengths[run] = at_s + layout->set->items[run].duration_s - link->flows[run]->end_s;
    }
    return fmax(at_s, median_of(lengths, layout->set->count));
}

static int lay_out(struct signature *signature, struct layout *layout)
{
    double at_s = 0;

    learn_habits(layout);
    for (size_t k = 0; k < layout->chain.count; k++)
        pool_volume(layout, &layout->chain.links[k]);
    sharpen_short_flows(layout);
    for (size_t k = 0; k < layout->chain.count; k++)
        layout->chain.links[k].duration_s = burst_s(layout, &layout->chain.links[k]);

    double error = layout_fit_silences(layout);
    if (signature_allocate(signature, length_s(layout)) < 0)
        return -1;

    for (size_t k = 0; k < layout->chain.count; k++) {
        at_s += layout->chain.links[k].gap_s;
        at_s = add_burst(signature, layout, &layout->chain.links[k], at_s, error * at_s);
    }
    return 0;
}

int signature_by_flows(struct signature *signature, struct sample_set *set)
{
    struct layout layout = {.set = set, .max_crowding = INFINITY};
    int rc = chain_follow(&layout.chain, set);

    layout.scratch = calloc(layout.chain.count + 1, set->count * sizeof(*layout.scratch));
    if (rc < 0 || !layout.scratch)
        rc = -1;
    else if (layout.chain.count == 0)
        rc = signature_allocate(signature, length_s(&layout));
    else
        rc = lay_out(signature, &layout);
    signature->bursts = layout.chain.count;
    signature->runs_used = set->count;
    signature->per_ost = true;
    free(layout.scratch);
    free(layout.chain.links);
    return rc;
}
