/* Lays a sequence of bursts out in time, as a run without contention would make them. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "miner/math/median.h"
#include "miner/signature/layout.h"

#define ALONE 1.3       /* times the application's low crowding: a burst that met no other */
#define RATE_SPREAD 0.4 /* the most that one burst's rate strays from the application's */
#define TRIM 0.15       /* of the rates at each end, before their mean */
#define POOL_VOLUME 0.1
#define MAX_SPREAD 0.6 /* of a burst's length, so that it keeps its height */
#define SHIFTS 9

static double length_of(const struct ost_burst *burst)
{
    return burst->end_s - burst->start_s;
}

static double bytes_of(const struct ost_burst *burst)
{
    return burst->bytes;
}

static double rate_of(const struct ost_burst *burst)
{
    return gsl_stats_mean(burst->bytes_per_s + 1, 1, burst->cells - 2);
}

static double peak_of(const struct ost_burst *burst)
{
    return burst->peak_bytes_per_s;
}

static double unevenness_of(const struct ost_burst *burst)
{
    return burst->unevenness;
}

static double crowding_of(const struct ost_burst *burst)
{
    return burst->crowding;
}

/* Gathers a measure of the clean bursts of at least `min_cells` that had their OSTs to themselves.
 */
static size_t gather(struct layout *layout, size_t min_cells,
                     double (*of)(const struct ost_burst *))
{
    size_t count = 0;

    for (size_t k = 0; k < layout->sequence.count; k++) {
        const struct io_phase *phase = &layout->sequence.phases[k];

        for (size_t run = 0; run < layout->set->count; run++)
            if (layout_was_alone(layout, phase, run) && phase->bursts[run]->cells >= min_cells)
                layout->scratch[count++] = of(phase->bursts[run]);
    }
    return count;
}

/* Learns how the application's bursts look when they are alone. */
static void measure_uncontended(struct layout *layout)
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

/* Takes a burst's volume from all the bursts of about its size that were alone. */
static void pool_volume(struct layout *layout, struct io_phase *phase)
{
    size_t count = gather(layout, 1, bytes_of), alike = 0;

    for (size_t i = 0; i < count; i++)
        if (fabs(layout->scratch[i] - phase->bytes) <= POOL_VOLUME * phase->bytes)
            layout->scratch[alike++] = layout->scratch[i];
    if (alike > 0)
        phase->bytes = median_of(layout->scratch, alike);
}

/* A burst that fills no cell does not show its rate. The application's longer ones do. */
static void sharpen_short_bursts(struct layout *layout)
{
    for (size_t k = 0; k < layout->sequence.count; k++) {
        for (size_t run = 0; run < layout->set->count; run++) {
            struct ost_burst *burst = layout->sequence.phases[k].bursts[run];

            if (burst)
                burst_place_edges(burst, fmax(layout->bytes_per_s, burst->peak_bytes_per_s),
                                  layout->set->step_s);
        }
    }
}

/* The clean bursts that were alone; or, failing that, the shortest. */
static size_t choose_bursts(const struct layout *layout, const struct io_phase *phase,
                            const struct ost_burst **bursts)
{
    const struct ost_burst *shortest = NULL;
    size_t count = 0;

    for (size_t run = 0; run < layout->set->count; run++) {
        const struct ost_burst *burst = phase->bursts[run];

        if (!phase->clean[run])
            continue;
        if (layout_was_alone(layout, phase, run))
            bursts[count++] = burst;
        if (!shortest || length_of(burst) < length_of(shortest))
            shortest = burst;
    }
    if (count == 0 && shortest)
        bursts[count++] = shortest;
    return count;
}

/* At the application's usual rate, unless this burst clearly has one of its own. */
static double burst_s(const struct layout *layout, const struct io_phase *phase)
{
    const struct ost_burst *bursts[SIGNATURE_MAX_RUNS];
    double lengths[SIGNATURE_MAX_RUNS], usual_s = phase->bytes / layout->bytes_per_s;
    size_t count = choose_bursts(layout, phase, bursts);

    for (size_t i = 0; i < count; i++)
        lengths[i] = length_of(bursts[i]);

    double own_s = median_of(lengths, count);
    double doubt_s = (RATE_SPREAD * usual_s + layout->set->step_s) / sqrt((double)count);
    return fabs(own_s - usual_s) > doubt_s ? own_s : usual_s;
}

void signature_add_rate(struct signature *signature, double from_s, double to_s, double bytes_per_s)
{
    for (size_t i = (size_t)fmax(0, from_s); i < signature->seconds && (double)i < to_s; i++)
        signature->bytes_per_s[i] +=
            bytes_per_s * (fmin(to_s, (double)i + 1) - fmax(from_s, (double)i));
}

/* Adds the mean shape of the phase's bursts from `start_s` on, and returns where it ends. Its edges
 * are as soft as that time is uncertain. */
static double add_burst(struct signature *signature, const struct layout *layout,
                        const struct io_phase *phase, double start_s, double error_s)
{
    const struct ost_burst *bursts[SIGNATURE_MAX_RUNS];
    size_t count = choose_bursts(layout, phase, bursts);
    double duration_s = phase->duration_s;
    double spread_s = fmin(sqrt(12) * error_s, MAX_SPREAD * duration_s);

    for (size_t i = 0; i < count; i++) {
        const struct ost_burst *burst = bursts[i];
        double scale = duration_s / length_of(burst), cell_s = scale * layout->set->step_s;
        double from_s = start_s + scale * (burst->first_cell_s - burst->start_s);
        double weight = layout->unevenness * phase->bytes / burst->bytes / scale / (double)count;

        for (size_t cell = 0; cell < burst->cells; cell++) {
            for (int shift = 0; shift < SHIFTS; shift++) {
                double at_s =
                    from_s + (double)cell * cell_s + spread_s * ((shift + 0.5) / SHIFTS - 0.5);

                signature_add_rate(signature, at_s, at_s + cell_s,
                                   weight * burst->bytes_per_s[cell] / SHIFTS);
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
    for (size_t k = 0; k < layout->sequence.count; k++) {
        const struct io_phase *phase = &layout->sequence.phases[k];

        at_s += phase->gap_s + phase->duration_s;
        for (size_t run = 0; run < layout->set->count; run++)
            if (phase->clean[run])
                lengths[run] =
                    at_s + layout->set->items[run].duration_s - phase->bursts[run]->end_s;
    }
    return fmax(at_s, median_of(lengths, layout->set->count));
}

static int lay_out(struct signature *signature, struct layout *layout)
{
    double at_s = 0;

    measure_uncontended(layout);
    for (size_t k = 0; k < layout->sequence.count; k++)
        pool_volume(layout, &layout->sequence.phases[k]);
    sharpen_short_bursts(layout);
    for (size_t k = 0; k < layout->sequence.count; k++)
        layout->sequence.phases[k].duration_s = burst_s(layout, &layout->sequence.phases[k]);

    double error = layout_fit_gaps(layout);
    if (signature_allocate(signature, length_s(layout)) < 0)
        return -1;

    for (size_t k = 0; k < layout->sequence.count; k++) {
        at_s += layout->sequence.phases[k].gap_s;
        at_s = add_burst(signature, layout, &layout->sequence.phases[k], at_s, error * at_s);
    }
    return 0;
}

int signature_by_osts(struct signature *signature, struct sample_set *set)
{
    struct layout layout = {.set = set, .max_crowding = INFINITY};
    int rc = sequence_find(&layout.sequence, set);

    layout.scratch = calloc(layout.sequence.count + 1, set->count * sizeof(*layout.scratch));
    if (rc < 0 || !layout.scratch)
        rc = -1;
    else if (layout.sequence.count == 0)
        rc = signature_allocate(signature, length_s(&layout));
    else
        rc = lay_out(signature, &layout);
    signature->bursts = layout.sequence.count;
    signature->runs_used = set->count;
    signature->per_ost = true;
    free(layout.scratch);
    free(layout.sequence.phases);
    return rc;
}
