/* Solves for the slowdown at which the patterns add up to the traffic. */
#include "analysis/gate/slowdown_bound.h"

#include <math.h>
#include <string.h>

#define MAX_SLOWDOWN 64
#define HALVINGS 12
/* With fewer of its own jobs at a time, the chain of onsets is more reliable. */
#define MIN_CONCURRENCY 1.5

static size_t first_candidate(const struct heavy_runs *spans, const struct heavy_run *window)
{
    size_t low = 0, high = spans->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (spans->items[middle].start_s + spans->longest_s < window->start_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Also gives the mean number of the window's own application's jobs. */
static double expected_bytes(const struct heavy_runs *spans, const struct heavy_run *window,
                             double slowdown, double *concurrency)
{
    double bytes = 0;

    *concurrency = 0;
    for (size_t i = first_candidate(spans, window);
         i < spans->count && spans->items[i].start_s < window->end_s; i++) {
        const struct heavy_run *span = &spans->items[i];
        const struct pattern *pattern = span->pattern;
        /* A run begins by computing, and on average loses half a period of output to that. */
        double from_s = fmax(span->start_s + pattern->period_s / 2, window->start_s);
        double inside_s = fmin(span->end_s, window->end_s) - from_s;

        if (inside_s <= 0 || strcmp(pattern->filesystem, window->pattern->filesystem) != 0)
            continue;
        bytes += pattern_mean_bytes_per_s(pattern) * inside_s /
                 (1 + (slowdown - 1) * pattern_io_share(pattern));
        if (pattern == window->pattern)
            *concurrency += inside_s / (window->end_s - window->start_s);
    }
    return bytes;
}

double slowdown_lower_bound(const struct heavy_runs *spans, const struct heavy_run *window,
                            double bytes)
{
    double low = 1, high = MAX_SLOWDOWN, concurrency;

    if (!(expected_bytes(spans, window, 1, &concurrency) > bytes) || concurrency < MIN_CONCURRENCY)
        return 1;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = sqrt(low * high);

        if (expected_bytes(spans, window, middle, &concurrency) > bytes)
            low = middle;
        else
            high = middle;
    }
    return low;
}
