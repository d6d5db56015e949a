/* Solves for the slowdown at which the patterns add up to the traffic. */
#include "analysis/gate/slowdown_bound.h"

#include <math.h>
#include <string.h>

#include "common/order.h"

#define MAX_SLOWDOWN 64
#define HALVINGS 12
#define SHARE_STEPS 500
/* With fewer of its own jobs at a time, the chain of onsets is more reliable. */
#define MIN_CONCURRENCY 1.5

static size_t first_candidate(const struct heavy_runs *spans, const struct heavy_run *window)
{
    return LOWER_BOUND(i, spans->count,
                       spans->items[i].start_s + spans->longest_s < window->start_s);
}

/* Sorts the bytes that the runs would move in the window by their share of time in I/O. Returns
 * the mean number of the window's own application's jobs. */
static double sum_by_io_share(const struct heavy_runs *spans, const struct heavy_run *window,
                              double bytes[SHARE_STEPS + 1])
{
    double concurrency = 0;

    for (size_t i = first_candidate(spans, window);
         i < spans->count && spans->items[i].start_s < window->end_s; i++) {
        const struct heavy_run *span = &spans->items[i];
        const struct pattern *pattern = span->pattern;
        double inside_s;

        if (span->end_s <= window->start_s)
            continue;
        /* A run begins by computing, and on average loses half a period of output to that. */
        inside_s = fmin(span->end_s, window->end_s) -
                   fmax(span->start_s + pattern->period_s / 2, window->start_s);
        if (inside_s <= 0 || strcmp(pattern->filesystem, window->pattern->filesystem) != 0)
            continue;
        bytes[lround(pattern_io_share(pattern) * SHARE_STEPS)] +=
            pattern_mean_bytes_per_s(pattern) * inside_s;
        if (pattern == window->pattern)
            concurrency += inside_s / (window->end_s - window->start_s);
    }
    return concurrency;
}

static double expected_bytes(const double by_share[SHARE_STEPS + 1], double slowdown)
{
    double bytes = 0;

    for (int i = 0; i <= SHARE_STEPS; i++)
        bytes += by_share[i] / (1 + (slowdown - 1) * i / SHARE_STEPS);
    return bytes;
}

double slowdown_lower_bound(const struct heavy_runs *spans, const struct heavy_run *window,
                            double bytes)
{
    double low = 1, high = MAX_SLOWDOWN, by_share[SHARE_STEPS + 1] = {0};

    if (sum_by_io_share(spans, window, by_share) < MIN_CONCURRENCY ||
        !(expected_bytes(by_share, 1) > bytes))
        return 1;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = sqrt(low * high);

        if (expected_bytes(by_share, middle) > bytes)
            low = middle;
        else
            high = middle;
    }
    return low;
}
