/* Time-weighted histograms over sliding windows. */
#include "loadtable/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RECENT_S 45

double histogram_recent_s(const struct load_settings *shape)
{
    return fmin(RECENT_S, shape->window_s);
}

static double step_length_s(const struct histogram *histogram)
{
    return histogram_recent_s(&histogram->shape) / HISTOGRAM_RECENT_STEPS;
}

struct histogram *histogram_create(const struct load_settings *shape, double capacity_bytes_per_s)
{
    struct histogram *histogram =
        calloc(1, sizeof *histogram + (shape->windows + 1) * sizeof *histogram->windows);

    if (!histogram)
        return NULL;
    histogram->shape = *shape;
    histogram->shape.ost_capacity_bytes_per_s = capacity_bytes_per_s;
    histogram->newest_s = NAN;
    for (int i = 0; i <= shape->windows; i++)
        histogram->windows[i].number = INT64_MIN;
    for (int i = 0; i < HISTOGRAM_STEPS; i++)
        histogram->steps[i].number = INT64_MIN;
    return histogram;
}

static int band_of(const struct load_settings *shape, double bytes_per_s)
{
    return (int)fmin(bytes_per_s * shape->bands / shape->ost_capacity_bytes_per_s,
                     shape->bands - 1);
}

/* NULL if a later window has taken its place. */
static struct histogram_window *window_for(struct histogram *histogram, int64_t number)
{
    int64_t ring = histogram->shape.windows + 1;
    struct histogram_window *window = &histogram->windows[(number % ring + ring) % ring];

    if (window->number < number)
        *window = (struct histogram_window){.number = number};
    return window->number == number ? window : NULL;
}

static void add_steps(struct histogram *histogram, double start_s, double end_s, double bytes_per_s)
{
    double step_s = step_length_s(histogram);
    int64_t last = (int64_t)floor(end_s / step_s);

    for (int64_t number = last; number > last - HISTOGRAM_STEPS; number--) {
        struct histogram_step *step =
            &histogram->steps[(number % HISTOGRAM_STEPS + HISTOGRAM_STEPS) % HISTOGRAM_STEPS];
        double from_s = (double)number * step_s;
        double overlap_s = fmin(end_s, from_s + step_s) - fmax(start_s, from_s);

        if (overlap_s <= 0 || step->number > number)
            continue;
        if (step->number < number)
            *step = (struct histogram_step){.number = number};
        step->bytes += bytes_per_s * overlap_s;
        step->known_s += overlap_s;
    }
}

/* Over the span that ends with the newest interval. The sustained rate is the highest that was
 * reached for long enough: a mean rises with every burst, and a minimum falls with every dip. */
static void summarize_steps(const struct histogram *histogram, struct load_ost *ost)
{
    double step_s = step_length_s(histogram), known_s = 0, bytes = 0;
    double first = histogram->newest_s / step_s - HISTOGRAM_RECENT_STEPS;
    double rates[HISTOGRAM_STEPS], seconds[HISTOGRAM_STEPS];

    for (int i = 0; i < HISTOGRAM_STEPS; i++) {
        const struct histogram_step *step = &histogram->steps[i];
        double weight = (double)step->number + 1 - first;

        seconds[i] = weight <= 0 ? 0 : weight < 1 ? weight * step->known_s : step->known_s;
        rates[i] = seconds[i] > 0 ? step->bytes / step->known_s : 0;
        known_s += seconds[i];
        bytes += rates[i] * seconds[i];
    }
    ost->recent_bytes_per_s = known_s > 0 ? bytes / known_s : 0;
    for (int i = 0; i < HISTOGRAM_STEPS; i++) {
        double held_s = step_s / 1000; /* against rounding */

        for (int k = 0; rates[i] > ost->sustained_bytes_per_s && k < HISTOGRAM_STEPS; k++)
            held_s += rates[k] >= rates[i] ? seconds[k] : 0;
        if (held_s >= HISTOGRAM_SUSTAINED_STEPS * step_s)
            ost->sustained_bytes_per_s = rates[i];
    }
}

void histogram_add(struct histogram *histogram, double start_s, double end_s, double read_bytes,
                   double write_bytes)
{
    const struct load_settings *shape = &histogram->shape;
    int64_t last = (int64_t)floor(end_s / shape->window_s);
    double bytes_per_s;

    if (!(end_s > start_s))
        return;
    bytes_per_s = (read_bytes + write_bytes) / (end_s - start_s);
    add_steps(histogram, start_s, end_s, bytes_per_s);
    for (int64_t number = last - shape->windows; number <= last; number++) {
        double from_s = (double)number * shape->window_s;
        double overlap_s = fmin(end_s, from_s + shape->window_s) - fmax(start_s, from_s);
        struct histogram_window *window = overlap_s > 0 ? window_for(histogram, number) : NULL;

        if (window) {
            window->band_s[band_of(shape, bytes_per_s)] += overlap_s;
            window->bytes += bytes_per_s * overlap_s;
        }
    }
    if (end_s < histogram->newest_s)
        return;
    histogram->newest_s = end_s;
    histogram->read_bytes_per_s = read_bytes / (end_s - start_s);
    histogram->write_bytes_per_s = write_bytes / (end_s - start_s);
}

void histogram_rescale(struct histogram *histogram, double capacity_bytes_per_s)
{
    struct load_settings *shape = &histogram->shape;
    double width_bytes_per_s = shape->ost_capacity_bytes_per_s / shape->bands;

    shape->ost_capacity_bytes_per_s = capacity_bytes_per_s;
    for (int i = 0; i <= shape->windows; i++) {
        double *band_s = histogram->windows[i].band_s;
        double moved_s[SETTINGS_MAX_BANDS] = {band_s[0]}; /* that one is mostly idle time */

        for (int band = 1; band < shape->bands; band++)
            moved_s[band_of(shape, (band + 0.5) * width_bytes_per_s)] += band_s[band];
        memcpy(band_s, moved_s, sizeof moved_s);
    }
}

/* Sums the windows, each by the share of it that is still inside the span. Returns the known
 * time. */
static double sum_windows(const struct histogram *histogram, double now_s,
                          struct histogram_window *sum)
{
    const struct load_settings *shape = &histogram->shape;
    double span_start = now_s / shape->window_s - shape->windows, known_s = 0;

    for (int i = 0; i <= shape->windows; i++) {
        const struct histogram_window *window = &histogram->windows[i];
        double weight = fmin(1, (double)window->number + 1 - span_start);

        if (weight <= 0)
            continue;
        sum->bytes += weight * window->bytes;
        for (int band = 0; band < shape->bands; band++) {
            sum->band_s[band] += weight * window->band_s[band];
            known_s += weight * window->band_s[band];
        }
    }
    return known_s;
}

void histogram_summarize(const struct histogram *histogram, double now_s, struct load_ost *ost)
{
    const struct load_settings *shape = &histogram->shape;
    struct histogram_window sum = {0};
    double known_s;

    ost->age_s = isnan(histogram->newest_s) ? NAN : fmax(0, now_s - histogram->newest_s);
    ost->known = ost->age_s <= shape->stale_after_s;
    ost->capacity_bytes_per_s = shape->ost_capacity_bytes_per_s;
    ost->read_bytes_per_s = ost->write_bytes_per_s = ost->mean_bytes_per_s = 0;
    ost->sustained_bytes_per_s = ost->recent_bytes_per_s = 0;
    memset(ost->band_share, 0, sizeof ost->band_share);
    if (!ost->known)
        return;
    summarize_steps(histogram, ost);
    ost->read_bytes_per_s = histogram->read_bytes_per_s;
    ost->write_bytes_per_s = histogram->write_bytes_per_s;
    if ((known_s = sum_windows(histogram, now_s, &sum)) == 0) {
        /* The span is shorter than the time between readings: the newest one stands for it. */
        sum.bytes = ost->read_bytes_per_s + ost->write_bytes_per_s;
        known_s = sum.band_s[band_of(shape, sum.bytes)] = 1;
    }
    ost->mean_bytes_per_s = sum.bytes / known_s;
    for (int band = 0; band < shape->bands; band++)
        ost->band_share[band] = (float)(sum.band_s[band] / known_s);
}
