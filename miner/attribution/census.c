/* Counts bursts on a logarithmic grid of footprint and size, to find the shapes worth a trial. */
#include <math.h>
#include <stdlib.h>

#include "miner/attribution/shape.h"

#define FOOTPRINT_BINS 64
#define FOOTPRINT_RATIO 1.2
#define SIZE_BINS 512
#define SIZE_RATIO 1.05
#define SMALLEST_BYTES 1e3
#define BINS (EVENT_DIRECTIONS * FOOTPRINT_BINS * SIZE_BINS)
#define SEED_RUN_SHARE 0.3
#define LEAST_ENRICHMENT 1.5 /* over the time outside its runs */

/* A burst counts in its own bin and the eight around it. */
struct bin {
    uint32_t bursts;
    float footprints; /* summed */
    float ost_sizes;
    float merit;
    uint8_t runs;     /* that have it at least twice */
    uint8_t last_run; /* counts from 1 */
    uint8_t repeats;  /* in that run, up to 2 */
};

struct census {
    const struct events *events;
    double known_s;
    struct bin bins[BINS];
    int used[BINS];
    size_t used_count;
};

static int bin_on_axis(double value, double ratio, int bins)
{
    return (int)fmin(bins - 2, fmax(1, 1.5 + log(value) / log(ratio)));
}

static void count_burst(struct census *census, const struct event *burst, int direction, size_t run)
{
    int row =
        direction * FOOTPRINT_BINS + bin_on_axis(burst->footprint, FOOTPRINT_RATIO, FOOTPRINT_BINS);
    int column = bin_on_axis(burst->ost_size / SMALLEST_BYTES, SIZE_RATIO, SIZE_BINS);

    for (int y = row - 1; y <= row + 1; y++) {
        for (int x = column - 1; x <= column + 1; x++) {
            struct bin *bin = &census->bins[y * SIZE_BINS + x];

            if (bin->bursts++ == 0)
                census->used[census->used_count++] = y * SIZE_BINS + x;
            bin->footprints += (float)burst->footprint;
            bin->ost_sizes += burst->ost_size;
            if (bin->last_run != run + 1) {
                bin->last_run = (uint8_t)(run + 1);
                bin->repeats = 1;
            } else if (bin->repeats == 1) {
                bin->repeats = 2;
                bin->runs++;
            }
        }
    }
}

static void count_span(struct census *census, const struct events *events, double from_s,
                       double to_s, size_t run)
{
    for (int direction = 0; direction < EVENT_DIRECTIONS; direction++) {
        EVENTS_EACH(burst, &events->of[EVENT_BURST + direction], from_s, to_s)
            if (burst->owner == 0)
                count_burst(census, burst, direction, run);
    }
    census->known_s += events_known_s(events, from_s, to_s);
}

struct census *census_create(const struct events *events)
{
    struct census *census = calloc(1, sizeof *census);

    if (census && events) {
        census->events = events;
        count_span(census, events, 0, INFINITY, 0);
    }
    return census;
}

void census_destroy(struct census *census)
{
    free(census);
}

/* 0 for a bin that is not worth a trial. */
static double merit(const struct census *all, const struct census *tally, int index,
                    size_t run_count)
{
    const struct bin *bin = &tally->bins[index];

    if (bin->runs < 2 || bin->runs < SEED_RUN_SHARE * (double)run_count)
        return 0;

    double share = tally->known_s / all->known_s, bursts = all->bins[index].bursts;

    if (bin->bursts * (1 - share) < LEAST_ENRICHMENT * (bursts - bin->bursts) * share)
        return 0;
    return bin->runs * log1p(bin->bursts / (bursts * share)) * log(bin->bursts);
}

/* Forgets the bins without merit. */
static void narrow(struct census *tally)
{
    size_t kept = 0;

    for (size_t i = 0; i < tally->used_count; i++) {
        if (tally->bins[tally->used[i]].merit > 0)
            tally->used[kept++] = tally->used[i];
        else
            tally->bins[tally->used[i]] = (struct bin){0};
    }
    tally->used_count = kept;
}

static bool are_neighbours(int a, int b)
{
    return abs(a / SIZE_BINS - b / SIZE_BINS) <= 2 && abs(a % SIZE_BINS - b % SIZE_BINS) <= 2;
}

static struct shape shape_at(const struct census *tally, int index)
{
    const struct bin *bin = &tally->bins[index];

    return (struct shape){
        .kind = EVENT_BURST + index / SIZE_BINS / FOOTPRINT_BINS,
        .footprint = bin->footprints / (double)bin->bursts,
        .ost_size = bin->ost_sizes / (double)bin->bursts,
    };
}

size_t census_seeds(const struct census *all, struct census *tally, const struct run *runs,
                    size_t run_count, struct shape seeds[SHAPE_MAX_SEEDS])
{
    size_t count = 0;

    tally->known_s = 0;
    for (size_t i = 0; i < run_count; i++)
        count_span(tally, all->events, runs[i].start_s, runs[i].end_s, i);
    for (size_t i = 0; i < tally->used_count; i++)
        tally->bins[tally->used[i]].merit = (float)merit(all, tally, tally->used[i], run_count);
    for (narrow(tally); tally->used_count > 0; narrow(tally)) {
        int best = tally->used[0];

        for (size_t i = 1; i < tally->used_count; i++)
            if (tally->bins[tally->used[i]].merit > tally->bins[best].merit)
                best = tally->used[i];
        seeds[count++] = shape_at(tally, best);
        for (size_t i = 0; i < tally->used_count; i++)
            if (count == SHAPE_MAX_SEEDS || are_neighbours(tally->used[i], best))
                tally->bins[tally->used[i]].merit = 0;
    }
    return count;
}
