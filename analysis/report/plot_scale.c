/* An axis: its range, its round ticks and their text. */
#include "analysis/report/plot_scale.h"

#include <math.h>
#include <time.h>

#include "common/array.h"

#define DAY_S 86400.0

/* The least of 1, 2 or 5 times a power of ten that reaches `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), digit = least / power;

    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double time_step(double least_s)
{
    static const double steps_s[] = {60, 300, 900, 1800, 3600, 10800, 21600, 43200};

    for (size_t i = 0; i < ARRAY_LENGTH(steps_s); i++)
        if (steps_s[i] >= least_s)
            return steps_s[i];
    return DAY_S * ceil(round_step(least_s / DAY_S));
}

static void choose_unit(struct plot_scale *scale)
{
    static const char *const bytes[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    static const char *const rates[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"};
    double size = fmax(fabs(scale->low), fabs(scale->high));

    if (scale->unit == PLOT_BYTES || scale->unit == PLOT_BYTES_PER_S) {
        int last = ARRAY_LENGTH(bytes) - 1, power = (int)fmin(fmax(0, log10(size) / 3), last);

        scale->divisor = pow(1000, power);
        scale->symbol = (scale->unit == PLOT_BYTES ? bytes : rates)[power];
    } else if (scale->unit == PLOT_SECONDS) {
        scale->divisor = size > 4 * 3600 ? 3600 : 1;
        scale->symbol = size > 4 * 3600 ? "h" : "s";
    }
}

static double zone_offset_s(double epoch_s)
{
    time_t time = (time_t)epoch_s;
    struct tm parts;

    return localtime_r(&time, &parts) ? (double)parts.tm_gmtoff : 0;
}

struct plot_scale plot_scale_make(enum plot_unit unit, double low, double high, int ticks)
{
    struct plot_scale scale = {.unit = unit, .low = low, .high = high, .divisor = 1, .symbol = ""};

    if (!isfinite(high - low))
        scale.low = scale.high = 0;
    if (scale.high <= scale.low)
        scale.high = scale.low + fmax(1, fabs(scale.low) * 1e-6);
    choose_unit(&scale);

    double least = (scale.high - scale.low) / fmax(1, ticks);
    double offset = unit == PLOT_TIME ? zone_offset_s(scale.low) : 0;
    scale.step =
        unit == PLOT_TIME ? time_step(least) : scale.divisor * round_step(least / scale.divisor);
    scale.first_tick = ceil((scale.low + offset) / scale.step) * scale.step - offset;
    scale.ticks = (int)floor((scale.high - scale.first_tick) / scale.step + 1e-9) + 1;
    return scale;
}

double plot_series_x(const struct plot_series *series, size_t i)
{
    return series->x ? series->x[i] : (double)i;
}

struct plot_scale plot_scale_x(const struct plot *plot, int ticks)
{
    double low = INFINITY, high = -INFINITY;

    for (size_t s = 0; s < plot->series_count; s++) {
        for (size_t i = 0; i < plot->series[s].count; i++) {
            low = fmin(low, plot_series_x(&plot->series[s], i));
            high = fmax(high, plot_series_x(&plot->series[s], i));
        }
    }
    return plot_scale_make(plot->x.unit, low, high, ticks);
}

struct plot_scale plot_scale_y(const struct plot *plot, int ticks)
{
    double low = 0, high = 0;

    for (size_t s = 0; s < plot->series_count; s++) {
        for (size_t i = 0; i < plot->series[s].count; i++) {
            if (isfinite(plot->series[s].y[i])) {
                low = fmin(low, plot->series[s].y[i]);
                high = fmax(high, plot->series[s].y[i]);
            }
        }
    }

    struct plot_scale scale = plot_scale_make(plot->y.unit, low, high, ticks);
    scale.first_tick = scale.low = floor(scale.low / scale.step) * scale.step;
    scale.high = ceil(scale.high / scale.step) * scale.step;
    scale.ticks = (int)lround((scale.high - scale.low) / scale.step) + 1;
    return scale;
}

double plot_scale_share(const struct plot_scale *scale, double value)
{
    return (value - scale->low) / (scale->high - scale->low);
}

double plot_scale_tick(const struct plot_scale *scale, int tick)
{
    return scale->first_tick + tick * scale->step;
}

struct units_text plot_scale_text(const struct plot_scale *scale, double value)
{
    struct units_text out = {"-"};
    struct tm parts;

    if (scale->unit != PLOT_TIME) {
        snprintf(out.text, sizeof out.text, "%g",
                 fabs(value) < scale->step * 1e-6 ? 0 : value / scale->divisor);
        return out;
    }
    /* After a change to winter time, a tick at midnight falls just short of its day. */
    time_t time = (time_t)(value + (scale->step >= DAY_S ? 3600 : 0));
    if (!localtime_r(&time, &parts))
        return out;
    if (scale->step >= DAY_S)
        strftime(out.text, sizeof out.text, "%Y-%m-%d", &parts);
    else
        strftime(out.text, sizeof out.text, "%m-%d %H:%M", &parts);
    return out;
}
