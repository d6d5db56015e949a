/* Separates a sample into bursts. Striping loads a burst's OSTs alike and other traffic only adds
 * to them, so the least busy of the OSTs that rose together show that burst alone. Where all of
 * them are busy, the other OSTs show what to take off. Each reading is offered; the runs decide. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "miner/math/median.h"
#include "miner/signature/sample.h"

#define MIN_RISE 0.04      /* of the highest rate of any OST in the sample */
#define RIPPLE 0.2         /* of an OST's rate: a change that means nothing */
#define MEMBER_RISE 0.4    /* of the typical rise, for an OST to take part */
#define LEVEL 0.3          /* of the rise: two sets of OSTs this close carry the same */
#define SILENCE 0.08       /* of the rise: below this a burst has not begun, or has ended */
#define QUIET_QUANTILE 0.1 /* an OST that has the burst alone, if any has */
#define QUIET_SPREAD 1.45  /* and the others that count as having it alone */
#define MAX_OPEN_BURSTS 32 /* on average; bounds the work on a log that only ever rises */

struct finder {
    struct run_sample *sample;
    const float *rates;
    size_t osts;
    double step_s;
    double min_rise;
    const float **rows; /* the members first, then the other OSTs */
    size_t members;
    double rise;   /* of the members */
    double *rises; /* these two: one for each OST */
    double *scratch;
    double *series; /* one for each cell */
    size_t cells_left;
};

static void choose_members(struct finder *finder, double least_rise)
{
    size_t last = finder->osts;

    finder->members = 0;
    for (size_t ost = 0; ost < finder->osts; ost++)
        finder->rows[finder->rises[ost] >= least_rise ? finder->members++ : --last] =
            finder->rates + ost * finder->sample->cells;
}

/* Chooses the OSTs that rise in `cell`. An edge spreads over two cells. */
static bool choose_rising(struct finder *finder, size_t cell)
{
    size_t count = 0;

    for (size_t ost = 0; ost < finder->osts; ost++) {
        const float *row = finder->rates + ost * finder->sample->cells;
        double rise = fmaxf(row[cell], row[cell + 1]) - row[cell - 1];

        finder->rises[ost] = rise;
        if (rise > finder->min_rise + RIPPLE * row[cell - 1])
            finder->scratch[count++] = rise;
    }
    if (count == 0)
        return false;
    finder->rise = median_by_mass(finder->scratch, count);
    choose_members(finder, MEMBER_RISE * finder->rise);
    return true;
}

/* Chooses the OSTs that gain on the others over `span` cells, whatever all of them do meanwhile:
 * the split with the greatest variance between its two classes (Otsu 1979). */
static bool choose_gaining(struct finder *finder, size_t cell, size_t span)
{
    double *sorted = finder->scratch, count = (double)finder->osts;
    double total = 0, below = 0, best = 0, least_rise = 0;

    for (size_t ost = 0; ost < finder->osts; ost++) {
        const float *row = finder->rates + ost * finder->sample->cells;

        total += sorted[ost] = finder->rises[ost] = row[cell - 1 + span] - row[cell - 1];
    }
    gsl_sort(sorted, 1, finder->osts);
    finder->rise = 0;
    for (size_t i = 1; i < finder->osts; i++) {
        below += sorted[i - 1];

        double low = (double)i, gain = (total - below) / (count - low) - below / low;
        if (low * (count - low) * gain * gain > best) {
            best = low * (count - low) * gain * gain;
            least_rise = sorted[i];
            finder->rise = gain;
        }
    }
    choose_members(finder, least_rise);
    return finder->rise > 3 * finder->min_rise;
}

/* The mean rate of the least busy among `count` rows. */
static double quiet_rate(struct finder *finder, const float *const *rows, size_t count, size_t cell)
{
    double sum = 0, quiet = 0;

    for (size_t i = 0; i < count; i++)
        finder->scratch[i] = rows[i][cell];

    double limit = QUIET_SPREAD * gsl_stats_select(finder->scratch, 1, count,
                                                   (size_t)(QUIET_QUANTILE * (double)count));
    for (size_t i = 0; i < count; i++) {
        if (rows[i][cell] <= limit) {
            sum += rows[i][cell];
            quiet++;
        }
    }
    return sum / quiet;
}

static double level(struct finder *finder, size_t cell, bool against_others)
{
    double rate = quiet_rate(finder, finder->rows, finder->members, cell);

    if (against_others)
        rate -= quiet_rate(finder, finder->rows + finder->members, finder->osts - finder->members,
                           cell);
    return rate;
}

void burst_place_edges(struct ost_burst *burst, double bytes_per_s, double step_s)
{
    const double *rates = burst->bytes_per_s;
    size_t last = burst->cells - 1;
    double head = fmin(1, rates[0] / (last > 1 ? rates[1] : bytes_per_s));
    double tail = fmin(1, rates[last] / (last > 1 ? rates[last - 1] : bytes_per_s));

    if (last == 0)
        head = tail = (1 + head) / 2;
    burst->start_s = burst->first_cell_s + (1 - head) * step_s;
    burst->end_s = burst->first_cell_s + ((double)last + tail) * step_s;
}

/* Follows the members from `first` until they are back where they were. */
static void measure(struct finder *finder, size_t first, bool against_others,
                    struct ost_burst *burst)
{
    double base = level(finder, first - 1, against_others), gained = 0, highest = 0;
    double silence = SILENCE * finder->rise;

    /* A rise that began in the cell before has been taken there. */
    if (base - level(finder, first - 2, against_others) > 2 * silence && !against_others)
        return;
    /* The others stand for what the members had only if they were level with them. */
    if (against_others && fabs(base) > LEVEL * finder->rise)
        return;
    for (size_t cell = first; cell < finder->sample->cells && finder->cells_left > 0; cell++) {
        double rate = level(finder, cell, against_others) - base;

        if (against_others)
            rate = fmin(rate, level(finder, cell, false));

        if (rate <= silence + (cell > first ? RIPPLE / 2 * fabs(base) : 0))
            break;
        rate *= (double)finder->members;
        finder->series[burst->cells++] = rate;
        finder->cells_left--;
        burst->bytes += rate * finder->step_s;
        burst->peak_bytes_per_s = fmax(burst->peak_bytes_per_s, rate);
        for (size_t i = 0; i < finder->members; i++) {
            gained += fmaxf(0, finder->rows[i][cell] - finder->rows[i][first - 1]);
            highest = fmax(highest, finder->rows[i][cell]);
        }
    }
    if (burst->cells > 0) {
        burst->unevenness = gained * finder->step_s / burst->bytes;
        burst->crowding = highest * (double)finder->members / burst->peak_bytes_per_s;
    }
}

/* Whether another reading of the same cell gave the same. */
static bool is_known(const struct run_sample *sample, const struct ost_burst *burst)
{
    for (size_t i = sample->burst_count;
         i-- > 0 && sample->bursts[i].first_cell_s == burst->first_cell_s;)
        if (sample->bursts[i].osts == burst->osts && sample->bursts[i].cells == burst->cells &&
            fabs(sample->bursts[i].bytes - burst->bytes) < 0.02 * burst->bytes)
            return true;
    return false;
}

static int add_burst(struct finder *finder, size_t cell, bool against_others)
{
    struct run_sample *sample = finder->sample;
    struct ost_burst burst = {.first_cell_s = sample->first_cell_s + (double)cell * finder->step_s,
                              .osts = finder->members};

    if (against_others && finder->members == finder->osts)
        return 0;
    measure(finder, cell, against_others, &burst);
    if (burst.cells == 0 || is_known(sample, &burst))
        return 0;
    if (ARRAY_RESERVE(sample->bursts, sample->burst_capacity, sample->burst_count + 1) < 0)
        return -1;
    burst.bytes_per_s = calloc(burst.cells, sizeof(*burst.bytes_per_s));
    if (!burst.bytes_per_s)
        return -1;
    memcpy(burst.bytes_per_s, finder->series, burst.cells * sizeof(*burst.bytes_per_s));
    burst_place_edges(&burst, burst.peak_bytes_per_s, finder->step_s);
    sample->bursts[sample->burst_count++] = burst;
    return 0;
}

static int try_cell(struct finder *finder, size_t cell)
{
    if (choose_rising(finder, cell) &&
        (add_burst(finder, cell, false) < 0 || add_burst(finder, cell, true) < 0))
        return -1;
    for (size_t span = 1; span <= 2; span++)
        if (choose_gaining(finder, cell, span) && add_burst(finder, cell, true) < 0)
            return -1;
    return 0;
}

int ost_bursts_find(struct run_sample *sample, const float *rates, size_t osts, double step_s)
{
    struct finder finder = {
        .sample = sample,
        .rates = rates,
        .osts = osts,
        .step_s = step_s,
        .rows = calloc(osts, sizeof(*finder.rows)),
        .rises = calloc(osts, sizeof(*finder.rises)),
        .scratch = calloc(osts, sizeof(*finder.scratch)),
        .series = calloc(sample->cells, sizeof(*finder.series)),
        .cells_left = MAX_OPEN_BURSTS * sample->cells,
    };
    int rc = finder.rows && finder.rises && finder.scratch && finder.series ? 0 : -1;

    for (size_t i = 0; i < osts * sample->cells; i++)
        finder.min_rise = fmax(finder.min_rise, MIN_RISE * rates[i]);
    for (size_t cell = 2; rc == 0 && cell + 2 < sample->cells; cell++)
        rc = try_cell(&finder, cell);
    free(finder.rows);
    free(finder.rises);
    free(finder.scratch);
    free(finder.series);
    return rc;
}
