/* Draws a plot as text. */
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/plot_scale.h"
#include "common/array.h"
#include "common/text.h"

#define MARGIN 8 /* columns for the y axis */
#define MIN_BARS 10
#define MAX_BARS 400

static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        const char *value = getenv(names[i]);

        if (value && *value)
            return strcasestr(value, "utf-8") || strcasestr(value, "utf8");
    }
    return false;
}

static int column_of(const struct plot_scale *x, double value, int bars)
{
    return (int)fmin(fmax(0, plot_scale_share(x, value) * bars), bars - 1);
}

/* A line's value holds until its next point. */
static void fill_bars(const struct plot_series *series, const struct plot_scale *x, double *values,
                      int bars)
{
    for (int i = 0; i < bars; i++)
        values[i] = NAN;
    for (size_t i = 0; i < series->count; i++) {
        int column = column_of(x, plot_series_x(series, i), bars), next = column;

        if (series->style != PLOT_POINTS && i + 1 < series->count)
            next = column_of(x, plot_series_x(series, i + 1), bars);
        do
            values[column] = fmax(values[column], series->y[i]);
        while (++column < next);
    }
}

static void draw_row(FILE *out, const struct plot_scale *y, const double *values, int bars, int row,
                     int rows)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};
    const char *const *glyphs = locale_is_utf8() ? blocks : plain;
    double top = y->low + (y->high - y->low) * (row + 1) / rows;
    bool labelled = (row + 1) * (y->ticks - 1) % rows == 0;
    int blanks = 0;

    fprintf(out, "%*s |", MARGIN - 2, labelled ? plot_scale_text(y, top).text : "");
    for (int i = 0; i < bars; i++) {
        long eighths = lround(8 * fmin(fmax(plot_scale_share(y, values[i]) * rows - row, 0), 1));

        if (eighths > 0)
            fprintf(out, "%*s%s", blanks, "", glyphs[eighths]);
        blanks = eighths > 0 ? 0 : blanks + 1;
    }
    fputc('\n', out);
}

static void draw_x_axis(FILE *out, const struct plot_scale *x, const struct plot_scale *y, int bars)
{
    char line[MAX_BARS + 1] = {0};
    int written = 0;

    memset(line, '-', bars);
    for (int i = 0; i < x->ticks; i++)
        line[column_of(x, plot_scale_tick(x, i), bars)] = '+';
    fprintf(out, "%*s +%s\n", MARGIN - 2, plot_scale_text(y, y->low).text, line);
    for (int i = 0; i < x->ticks; i++) {
        struct units_text text = plot_scale_text(x, plot_scale_tick(x, i));
        int length = (int)strlen(text.text);
        int end = MARGIN + column_of(x, plot_scale_tick(x, i), bars) + (length + 1) / 2;

        if (end - length > written && end <= MARGIN + bars)
            written += fprintf(out, "%*s", end - written, text.text);
    }
    fputc('\n', out);
}

static void draw_label(FILE *out, int indent, const struct plot_axis *axis, const char *symbol)
{
    fprintf(out, "%*s%s", indent, "", TEXT_ESCAPED(axis->label ? axis->label : ""));
    if (*symbol)
        fprintf(out, " (%s)", symbol);
    fputc('\n', out);
}

void plot_terminal(FILE *out, const struct plot *plot, int columns, int rows)
{
    int bars = (int)fmin(fmax(columns - MARGIN, MIN_BARS), MAX_BARS);
    struct plot_scale x = plot_scale_x(plot, bars / (plot->x.unit == PLOT_TIME ? 14 : 8));
    struct plot_scale y = plot_scale_y(plot, rows / 2);
    double values[MAX_BARS];

    /* A whole number of rows between two ticks. */
    rows = (y.ticks - 1) * (int)fmax(1, round((double)rows / (y.ticks - 1)));
    fill_bars(plot->series_count > 0 ? plot->series : &(struct plot_series){0}, &x, values, bars);
    if (plot->title)
        fprintf(out, "%s\n\n", TEXT_ESCAPED(plot->title));
    draw_label(out, 0, &plot->y, y.symbol);
    for (int row = rows - 1; row >= 0; row--)
        draw_row(out, &y, values, bars, row, rows);
    draw_x_axis(out, &x, &y, bars);
    draw_label(out, MARGIN, &plot->x, x.symbol);
}
