/* Counts bursts on a logarithmic grid of footprint and size, to find the shapes worth testing. */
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
    float score;
    uint8_t runs;     /* that have it at least twice */
    uint8_t last_run; /* counts from 1 */
    uint8_t repeats;  /* in that run, up to 2 */
};

struct shape_counts {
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

static void count_burst(struct shape_counts *counts, const struct ost_event *burst, int direction,
                        size_t run)
{
    int row =
        direction * FOOTPRINT_BINS + bin_on_axis(burst->footprint, FOOTPRINT_RATIO, FOOTPRINT_BINS);
    int column = bin_on_axis(burst->ost_size / SMALLEST_BYTES, SIZE_RATIO, SIZE_BINS);

    for (int y = row - 1; y <= row + 1; y++) {
        for (int x = column - 1; x <= column + 1; x++) {
            struct bin *bin = &counts->bins[y * SIZE_BINS + x];

            if (bin->bursts++ == 0)
                counts->used[counts->used_count++] = y * SIZE_BINS + x;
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

static void count_span(struct shape_counts *counts, const struct events *events, double from_s,
                       double to_s, size_t run)
{
    for (int direction = 0; direction < EVENT_DIRECTIONS; direction++) {
        EVENTS_EACH(burst, &events->of[EVENT_BURST + direction], from_s, to_s)
            if (burst->owner == 0)
                count_burst(counts, burst, direction, run);
    }
    counts->known_s += events_known_s(events, from_s, to_s);
}

struct shape_counts *shape_counts_create(const struct events *events)
{
    struct shape_counts *counts = calloc(1, sizeof *counts);

    if (counts && events) {
        counts->events = events;
        count_span(counts, events, 0, INFINITY, 0);
    }
    return counts;
}

void shape_counts_destroy(struct shape_counts *counts)
{
    free(counts);
}

/* 0 for a bin that is not worth testing. */
static double score(const struct shape_counts *all, const struct shape_counts *in_runs, int index,
                    size_t run_count)
{
    const struct bin *bin = &in_runs->bins[index];

    if (bin->runs < 2 || bin->runs < SEED_RUN_SHARE * (double)run_count)
        return 0;

    double share = in_runs->known_s / all->known_s, bursts = all->bins[index].bursts;

    if (bin->bursts * (1 - share) < LEAST_ENRICHMENT * (bursts - bin->bursts) * share)
        return 0;
    return bin->runs * log1p(bin->bursts / (bursts * share)) * log(bin->bursts);
}

/* Forgets the bins without score. */
static void narrow(struct shape_counts *in_runs)
{
    size_t kept = 0;

    for (size_t i = 0; i < in_runs->used_count; i++) {
        if (in_runs->bins[in_runs->used[i]].score > 0)
            in_runs->used[kept++] = in_runs->used[i];
        else
            in_runs->bins[in_runs->used[i]] = (struct bin){0};
    }
    in_runs->used_count = kept;
}

static bool are_neighbours(int a, int b)
{
    return abs(a / SIZE_BINS - b / SIZE_BINS) <= 2 && abs(a % SIZE_BINS - b % SIZE_BINS) <= 2;
}

static struct shape shape_at(const struct shape_counts *in_runs, int index)
{
    const struct bin *bin = &in_runs->bins[index];

    return (struct shape){
        .kind = EVENT_BURST + index / SIZE_BINS / FOOTPRINT_BINS,
        .footprint = bin->footprints / (double)bin->bursts,
        .ost_size = bin->ost_sizes / (double)bin->bursts,
    };
}

size_t shape_counts_seeds(const struct shape_counts *all, struct shape_counts *in_runs,
                          const struct run *runs, size_t run_count,
                          struct shape seeds[SHAPE_MAX_SEEDS])
{
    size_t count = 0;

    in_runs->known_s = 0;
    for (size_t i = 0; i < run_count; i++)
        count_span(in_runs, all->events, runs[i].start_s, runs[i].end_s, i);
    for (size_t i = 0; i < in_runs->used_count; i++)
        in_runs->bins[in_runs->used[i]].score =
            (float)score(all, in_runs, in_runs->used[i], run_count);
    for (narrow(in_runs); in_runs->used_count > 0; narrow(in_runs)) {
        int best = in_runs->used[0];

        for (size_t i = 1; i < in_runs->used_count; i++)
            if (in_runs->bins[in_runs->used[i]].score > in_runs->bins[best].score)
                best = in_runs->used[i];
        seeds[count++] = shape_at(in_runs, best);
        for (size_t i = 0; i < in_runs->used_count; i++)
            if (count == SHAPE_MAX_SEEDS || are_neighbours(in_runs->used[i], best))
                in_runs->bins[in_runs->used[i]].score = 0;
    }
    return count;
}
