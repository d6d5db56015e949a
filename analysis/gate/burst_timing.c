/* Finds the likeliest chain of burst onsets by dynamic programming, and times the bursts. */
#include "analysis/gate/burst_timing.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SLOWDOWN 10      /* a longer gap between two bursts is a missed burst */
#define PERIOD_JITTER 0.03   /* how much compute phases differ, as a share of the period */
#define NOISE_SHARE 0.15     /* of a burst's rate on one OST: a smaller change is noise */
#define SEEN_EVIDENCE 0.3    /* an onset with less was only assumed, to keep the period */
#define OFF_PERIOD_COST 0.25 /* in units of evidence */
#define MIN_GAPS 2
/* A burst keeps its OSTs at this share of its rate, for this share of its time, at the least. */
#define HELD_SHARE 0.6
/* A job keeps its OSTs if the same ones make up this share of its bursts. */
#define FIXED_OSTS_SHARE 0.75

struct onset_search {
    struct run_traffic *traffic;
    const struct pattern *pattern;
    double burst_s; /* without contention */
    double ost_bytes_per_s;
    size_t width;
    size_t held_cells;
    bool fixed_osts;         /* every burst lands on `members` */
    size_t min_gap, max_gap; /* in cells */
    double *evidence;        /* for each cell, 0 to 1, that a burst starts in it */
    double *total;           /* of the best chain that ends in each cell */
    size_t *previous;        /* that chain's onset before; 0 if there is none */
    double *gap_cost;
    double *rank;    /* for each target */
    size_t *members; /* the targets of one burst */
};

/* What is known of one burst's length: it took long enough to move its bytes, and ended no later
 * than the traffic on its OSTs. */
struct onset {
    double time_s;
    double least_s;
    double most_s;
};

static float *row_of(const struct onset_search *search, size_t target)
{
    return search->traffic->bytes_per_s + target * search->traffic->length;
}

/* As a share of a burst's rate. An edge inside a cell is complete in the next. It is none of this
 * job's if the OST then falls too quiet too soon. */
static double rise_at(const struct onset_search *search, const float *row, size_t cell)
{
    float top = row[cell] > row[cell + 1] ? row[cell] : row[cell + 1];
    double rise = (top - row[cell - 1]) / search->ost_bytes_per_s;

    if (!(rise > NOISE_SHARE))
        return 0;
    for (size_t i = cell + 1; i <= cell + search->held_cells && i < search->traffic->length; i++)
        if (row[i] < HELD_SHARE * fmin(top, search->ost_bytes_per_s))
            return 0;
    return rise;
}

/* Highest where as many OSTs rise as the footprint has. More may be another job's burst, or both
 * at once; a lesser rise is what a busy OST has left to give. */
static void score_cells(struct onset_search *search)
{
    const struct run_traffic *traffic = search->traffic;
    double *excess = search->total;

    memset(search->evidence, 0, traffic->length * sizeof *search->evidence);
    memset(excess, 0, traffic->length * sizeof *excess);
    for (size_t i = 0; i < (search->fixed_osts ? search->width : traffic->targets); i++) {
        const float *row = row_of(search, search->fixed_osts ? search->members[i] : i);

        for (size_t cell = traffic->first_cell; cell + 1 < traffic->length; cell++) {
            double rise = rise_at(search, row, cell);

            search->evidence[cell] += rise < 1 ? sqrt(rise) : 1;
            excess[cell] += rise;
        }
    }
    for (size_t cell = 0; cell < traffic->length; cell++) {
        double risen = search->evidence[cell] / (double)search->width;
        double ratio = excess[cell] / (double)search->width;

        search->evidence[cell] = fmin(risen, 1) * (ratio > 1 ? 0.5 + 0.5 / ratio : 1);
    }
}

/* An early burst needs a short compute phase, which is rare. A late one needs only contention. */
static double cost_of_gap(const struct onset_search *search, size_t gap)
{
    double period_s = search->pattern->period_s, step_s = search->traffic->step_s;
    double late_s = (double)gap * step_s - period_s;
    double jitter_s = PERIOD_JITTER * period_s + step_s;

    if (late_s < 0)
        return OFF_PERIOD_COST * pow(late_s / jitter_s, 2);
    return OFF_PERIOD_COST * log1p(late_s / (jitter_s + search->burst_s));
}

/* Returns the last onset of the best chain. A chain runs the whole length of the job. */
static size_t find_chain(struct onset_search *search)
{
    size_t first = search->traffic->first_cell, end = search->traffic->length - 1, last = 0;

    memset(search->previous, 0, search->traffic->length * sizeof *search->previous);
    for (size_t gap = search->min_gap; gap <= search->max_gap; gap++)
        search->gap_cost[gap] = cost_of_gap(search, gap);
    for (size_t cell = first; cell < end; cell++) {
        double best = cell - first <= search->max_gap ? 0 : -INFINITY;

        for (size_t gap = search->min_gap; gap <= search->max_gap && gap <= cell - first; gap++) {
            if (search->total[cell - gap] - search->gap_cost[gap] > best) {
                best = search->total[cell - gap] - search->gap_cost[gap];
                search->previous[cell] = cell - gap;
            }
        }
        search->total[cell] = best + search->evidence[cell] - SEEN_EVIDENCE;
        if (end - cell <= search->max_gap && (!last || search->total[cell] > search->total[last]))
            last = cell;
    }
    return last;
}

/* Those that rose, and after them the busiest: a saturated OST cannot rise. */
static void choose_members(struct onset_search *search, size_t cell)
{
    if (search->fixed_osts)
        return;
    for (size_t target = 0; target < search->traffic->targets; target++) {
        const float *row = row_of(search, target);
        double level = fmax(0, row[cell + 1]) / search->ost_bytes_per_s;

        search->rank[target] = fmin(1, rise_at(search, row, cell)) + 0.1 * level / (1 + level);
    }
    gsl_sort_largest_index(search->members, search->width, search->rank, 1,
                           search->traffic->targets);
}

static double members_rate(const struct onset_search *search, size_t cell)
{
    double sum = 0;

    for (size_t i = 0; i < search->width; i++)
        sum += row_of(search, search->members[i])[cell];
    return sum;
}

/* How long the target stays busy. The cells at either end count by how full they are. */
static double busy_s(const struct onset_search *search, const float *row, size_t cell)
{
    size_t end = cell + 2, limit = cell + search->max_gap;
    double peak = fmaxf(row[cell], row[cell + 1]), cells = 0;

    for (; end < search->traffic->length && end < limit; end++) {
        if (row[end] < NOISE_SHARE * search->ost_bytes_per_s)
            break;
        peak = fmax(peak, row[end]);
    }
    if (end == search->traffic->length)
        return (double)search->max_gap * search->traffic->step_s;
    for (size_t i = cell - 1; i < end; i++)
        cells += i > cell + 1 && i + 1 < end ? 1 : fmin(1, row[i] / peak);
    return cells * search->traffic->step_s;
}

static struct onset examine_onset(const struct onset_search *search, size_t cell)
{
    double before = members_rate(search, cell - 1), during = members_rate(search, cell);
    double peak = fmax(during, members_rate(search, cell + 1));
    double filled = peak > before ? fmax(0, (during - before) / (peak - before)) : 0;
    struct onset onset = {.time_s = ((double)cell + 1 - filled) * search->traffic->step_s};

    for (size_t i = 0; i < search->width; i++)
        onset.most_s = fmax(onset.most_s, busy_s(search, row_of(search, search->members[i]), cell));
    for (size_t i = cell + 2;
         i < search->traffic->length && (double)(i - cell) * search->traffic->step_s < onset.most_s;
         i++)
        peak = fmax(peak, members_rate(search, i));
    onset.least_s = fmin(onset.most_s, search->pattern->burst_bytes / peak);
    return onset;
}

/* The period gives the I/O time, within the bounds that the traffic sets: so on quiet OSTs a job
 * that merely computes for longer is not taken to be slowed. */
static void time_bursts(struct onset_search *search, size_t last, struct burst_timing *timing)
{
    double gaps_s = 0, least_s = 0, most_s = 0, next_s = NAN;
    int gaps = 0, seen = 0;

    for (size_t cell = last; cell; cell = search->previous[cell]) {
        struct onset onset = {.time_s = NAN};

        if (search->evidence[cell] >= SEEN_EVIDENCE) {
            choose_members(search, cell);
            onset = examine_onset(search, cell);
            seen++;
        }
        if (!isnan(next_s - onset.time_s)) {
            gaps_s += next_s - onset.time_s;
            least_s += onset.least_s;
            most_s += onset.most_s;
            gaps++;
        }
        next_s = onset.time_s;
    }

    double length_s =
        (double)(search->traffic->length - search->traffic->first_cell) * search->traffic->step_s;

    if (gaps < MIN_GAPS || gaps_s < length_s / 3)
        return;

    double from_period_s = gaps_s / gaps - (search->pattern->period_s - search->burst_s);
    double floor_s =
        search->traffic->least_slowdown > 1 ? search->traffic->least_slowdown * search->burst_s : 0;

    timing->bursts = seen;
    timing->burst_s = fmax(least_s / gaps, fmin(most_s / gaps, fmax(from_period_s, floor_s)));
    timing->period_s =
        gaps_s / gaps + (floor_s > from_period_s ? fmax(0, timing->burst_s - from_period_s) : 0);
}

static void remove_burst(struct onset_search *search, size_t cell, struct burst_timing *timing)
{
    double step_s = search->traffic->step_s;
    double start = examine_onset(search, cell).time_s / step_s;
    double end = start + timing->burst_s / step_s;
    double bytes_per_s = search->pattern->burst_bytes / (double)search->width / timing->burst_s;

    for (size_t i = 0; i < search->width; i++) {
        float *row = row_of(search, search->members[i]);

        timing->target_uses[search->members[i]]++;
        for (size_t at = cell; at < search->traffic->length && (double)at < end; at++) {
            double share = fmax(0, fmin(end, (double)at + 1) - fmax(start, (double)at));

            if (!isnan(row[at]))
                row[at] = (float)fmax(0, row[at] - share * bytes_per_s);
        }
    }
}

/* Some jobs write to the same files throughout, which tells their bursts from any others. Other
 * jobs make new files, and get other OSTs each time. */
static bool find_fixed_osts(struct onset_search *search, size_t last, double *uses)
{
    double all = 0, commonest = 0;

    for (size_t cell = last; cell; cell = search->previous[cell]) {
        if (search->evidence[cell] < SEEN_EVIDENCE)
            continue;
        choose_members(search, cell);
        for (size_t i = 0; i < search->width; i++)
            uses[search->members[i]] += search->evidence[cell];
        all += search->evidence[cell] * (double)search->width;
    }
    gsl_sort_largest_index(search->members, search->width, uses, 1, search->traffic->targets);
    for (size_t i = 0; i < search->width; i++)
        commonest += uses[search->members[i]];
    memset(uses, 0, search->traffic->targets * sizeof *uses);
    return search->fixed_osts = commonest > FIXED_OSTS_SHARE * all;
}

static void follow(struct onset_search *search, struct burst_timing *timing)
{
    score_cells(search);

    size_t last = find_chain(search);

    if (find_fixed_osts(search, last, timing->target_uses)) {
        score_cells(search);
        last = find_chain(search);
    }
    time_bursts(search, last, timing);
    for (size_t cell = last; cell && timing->bursts; cell = search->previous[cell]) {
        if (search->evidence[cell] >= SEEN_EVIDENCE) {
            choose_members(search, cell);
            remove_burst(search, cell, timing);
        }
    }
}

static int allocate(struct onset_search *search)
{
    const struct run_traffic *traffic = search->traffic;

    search->evidence = calloc(traffic->length, sizeof *search->evidence);
    search->total = calloc(traffic->length, sizeof *search->total);
    search->previous = calloc(traffic->length, sizeof *search->previous);
    search->gap_cost = calloc(search->max_gap + 1, sizeof *search->gap_cost);
    search->rank = calloc(traffic->targets, sizeof *search->rank);
    search->members = calloc(search->width, sizeof *search->members);
    return search->evidence && search->total && search->previous && search->gap_cost &&
                   search->rank && search->members
               ? 0
               : -1;
}

int burst_timing_measure(struct burst_timing *timing, struct run_traffic *traffic,
                         const struct pattern *pattern, struct error *err)
{
    double period = pattern->period_s / traffic->step_s, share = pattern_io_share(pattern);
    struct onset_search search = {traffic, pattern, .burst_s = share * pattern->period_s};
    int status;

    timing->bursts = 0;
    memset(timing->target_uses, 0, traffic->targets * sizeof *timing->target_uses);
    if (share == 0 || pattern->footprint < 1 || traffic->targets == 0 || period < 3 ||
        period * MIN_GAPS > (double)(traffic->length - traffic->first_cell))
        return 0;
    search.width = (size_t)fmin(pattern->footprint, (double)traffic->targets);
    /* A burst that is shorter than a cell shows at a lower rate. */
    search.ost_bytes_per_s =
        pattern_ost_bytes_per_s(pattern) * fmin(1, search.burst_s / traffic->step_s);
    search.held_cells = (size_t)(HELD_SHARE * search.burst_s / traffic->step_s);
    search.min_gap = (size_t)(period * (1 - 4 * PERIOD_JITTER));
    search.max_gap = (size_t)(period * (1 + 4 * PERIOD_JITTER + (MAX_SLOWDOWN - 1) * share)) + 1;
    if ((status = allocate(&search)) == 0)
        follow(&search, timing);
    free(search.evidence);
    free(search.total);
    free(search.previous);
    free(search.gap_cost);
    free(search.rank);
    free(search.members);
    return status < 0 ? error_no_memory(err) : 0;
}
