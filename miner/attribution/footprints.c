/* Sums bursts and the rises of streams by footprint, in an application's runs and at all times. */
#include "miner/attribution/footprints.h"

#include <math.h>
#include <stdlib.h>

#define BINS 48
#define BIN_RATIO 1.25
#define POOLS 32 /* further ones count as none */
#define POOL_SHARE 0.8
#define MAX_RUNS 32
#define RISE_SLACK_S 120.0 /* a rise is timed to within about this */

/* Bytes of bursts, or bytes per second of rises. */
struct footprint_sums {
    double sizes[BINS][POOLS];
    double osts[BINS]; /* weighted by size */
    double known_s;
};

struct footprints {
    const struct events *events;
    struct footprint_sums of[EVENT_TOTAL];
};

static void add_span(struct footprint_sums *sums, const struct events *events, int kind,
                     double from_s, double to_s)
{
    EVENTS_EACH(event, &events->of[kind], from_s, to_s) {
        size_t bin = (size_t)fmin(BINS - 1, log(event->footprint) / log(BIN_RATIO) + 0.5);

        sums->sizes[bin][event->pool < POOLS ? event->pool : 0] += event->size;
        sums->osts[bin] += (double)event->size * event->footprint;
    }
    sums->known_s += events_known_s(events, from_s, to_s);
}

struct footprints *footprints_create(const struct events *events)
{
    struct footprints *all = calloc(1, sizeof *all);

    for (int kind = 0; all && kind < EVENT_TOTAL; kind++) {
        all->events = events;
        add_span(&all->of[kind], events, kind, 0, INFINITY);
    }
    return all;
}

/* Returns the excess of the bin that has most, and describes that bin. */
static double guess_from(const struct footprint_sums *own, const struct footprint_sums *all,
                         struct footprint_guess *guess)
{
    double most = 0, share = own->known_s / all->known_s;

    for (size_t bin = 0; bin < BINS; bin++) {
        double size = 0, excess = 0;

        for (size_t pool = 0; pool < POOLS; pool++) {
            size += own->sizes[bin][pool];
            excess += own->sizes[bin][pool] - share * all->sizes[bin][pool];
        }
        if (!(excess > most))
            continue;
        most = excess;
        *guess = (struct footprint_guess){.osts = own->osts[bin] / size};
        for (size_t pool = 1; pool < POOLS; pool++)
            if (own->sizes[bin][pool] - share * all->sizes[bin][pool] > POOL_SHARE * excess)
                guess->pool = pool;
    }
    return most;
}

struct footprint_guess footprints_guess(const struct footprints *all, const struct app_runs *app,
                                        enum event_direction direction)
{
    struct footprint_sums bursts = {0}, rises = {0};
    struct footprint_guess by_bursts = {0}, by_rises = {0};

    for (size_t i = app->count > MAX_RUNS ? app->count - MAX_RUNS : 0; i < app->count; i++) {
        const struct run *run = &app->runs[i];

        add_span(&bursts, all->events, EVENT_BURST + (int)direction, run->start_s, run->end_s);
        add_span(&rises, all->events, EVENT_RISE + (int)direction, run->start_s - RISE_SLACK_S,
                 run->end_s);
    }

    double burst_bytes = guess_from(&bursts, &all->of[EVENT_BURST + direction], &by_bursts);
    double rise_bytes =
        guess_from(&rises, &all->of[EVENT_RISE + direction], &by_rises) * run_mean_job_s(app);

    return burst_bytes > rise_bytes ? by_bursts : by_rises;
}
