/* Draws a plot as SVG. */
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/plot_scale.h"
#include "common/array.h"
#include "common/text.h"

#define LEFT_PX 64
#define RIGHT_PX 36
#define TOP_PX 48
#define BOTTOM_PX 44
#define DOT_PX 3

/* Okabe and Ito's, which stay apart for colour-blind readers. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};

struct canvas {
    FILE *out;
    struct plot_scale x, y;
    int right_px, bottom_px;
};

void plot_markup_text(FILE *out, const char *text)
{
    size_t size = text ? 4 * strlen(text) + 1 : 0;
    char *safe = text ? malloc(size) : NULL;

    if (!safe)
        return;
    for (const char *at = text_escape(safe, size, text); *at; at++) {
        if (strchr("<>&\"'", *at)) {
            fprintf(out, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            fputs("&#xfffd;", out); /* valid UTF-8, but not XML */
            at += 2;
        } else {
            fputc(*at, out);
        }
    }
    free(safe);
}

static double x_px(const struct canvas *canvas, double x)
{
    return LEFT_PX + plot_scale_share(&canvas->x, x) * (canvas->right_px - LEFT_PX);
}

static double y_px(const struct canvas *canvas, double y)
{
    return canvas->bottom_px - plot_scale_share(&canvas->y, y) * (canvas->bottom_px - TOP_PX);
}

static void draw_text(FILE *out, double x, double y, const char *attributes, const char *text,
                      const char *symbol)
{
    fprintf(out, "<text x=\"%.0f\" y=\"%.0f\" %s>", x, y, attributes);
    plot_markup_text(out, text);
    if (*symbol)
        fprintf(out, " (%s)", symbol);
    fputs("</text>\n", out);
}

static void draw_axes(const struct canvas *canvas, const struct plot *plot)
{
    FILE *out = canvas->out;

    for (int i = 0; i < canvas->y.ticks; i++) {
        double value = plot_scale_tick(&canvas->y, i), y = y_px(canvas, value);

        fprintf(out, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT_PX, y, canvas->right_px);
        draw_text(out, LEFT_PX - 6, y + 4, "text-anchor=\"end\"",
                  plot_scale_text(&canvas->y, value).text, "");
    }
    for (int i = 0; i < canvas->x.ticks; i++) {
        double value = plot_scale_tick(&canvas->x, i), x = x_px(canvas, value);

        fprintf(out, "<path d=\"M%.1f %dv4\" stroke=\"#444\"/>\n", x, canvas->bottom_px);
        draw_text(out, x, canvas->bottom_px + 17, "text-anchor=\"middle\"",
                  plot_scale_text(&canvas->x, value).text, "");
    }
    fprintf(out, "<path d=\"M%d %dV%dH%d\" stroke=\"#444\" fill=\"none\"/>\n", LEFT_PX, TOP_PX,
            canvas->bottom_px, canvas->right_px);
    draw_text(out, (LEFT_PX + canvas->right_px) / 2.0, canvas->bottom_px + 36,
              "text-anchor=\"middle\"", plot->x.label, canvas->x.symbol);
    draw_text(out, -(TOP_PX + canvas->bottom_px) / 2.0, 16,
              "text-anchor=\"middle\" transform=\"rotate(-90)\"", plot->y.label, canvas->y.symbol);
}

/* Writes the least and the greatest of the points that share a pixel column with point `first`,
 * in their order. Returns the point after them. */
static size_t draw_column(const struct canvas *canvas, const struct plot_series *series,
                          size_t first)
{
    double column = floor(x_px(canvas, plot_series_x(series, first)));
    size_t least = first, greatest = first, i = first + 1;

    for (; i < series->count && isfinite(series->y[i]) &&
           floor(x_px(canvas, plot_series_x(series, i))) == column;
         i++) {
        least = series->y[i] < series->y[least] ? i : least;
        greatest = series->y[i] > series->y[greatest] ? i : greatest;
    }

    size_t ends[] = {least < greatest ? least : greatest, least < greatest ? greatest : least};
    for (size_t end = least == greatest; end < 2; end++)
        fprintf(canvas->out, " %.1f %.1f", x_px(canvas, plot_series_x(series, ends[end])),
                y_px(canvas, series->y[ends[end]]));
    return i;
}

static void draw_line(const struct canvas *canvas, const struct plot_series *series,
                      const char *colour)
{
    bool filled = series->style == PLOT_AREA;

    fprintf(canvas->out,
            "<path stroke=\"%s\" stroke-width=\"1.4\" stroke-linejoin=\"round\" fill=\"%s\" "
            "fill-opacity=\".3\" d=\"",
            colour, filled ? colour : "none");
    for (size_t i = 0; i < series->count; i++) {
        if (!isfinite(series->y[i]))
            continue;
        fputc('M', canvas->out);
        if (filled)
            fprintf(canvas->out, "%.1f %.1f", x_px(canvas, plot_series_x(series, i)),
                    y_px(canvas, 0));
        while (i < series->count && isfinite(series->y[i]))
            i = draw_column(canvas, series, i);
        if (filled)
            fprintf(canvas->out, "V%.1f", y_px(canvas, 0));
    }
    fputs("\"/>\n", canvas->out);
}

/* A dot that another would hide is left out, memory permitting. */
static void draw_points(const struct canvas *canvas, const struct plot_series *series,
                        const char *colour)
{
    size_t across = canvas->right_px / DOT_PX + 1;
    bool *taken = calloc(across, canvas->bottom_px / DOT_PX + 1);

    fprintf(canvas->out,
            "<path stroke=\"%s\" stroke-width=\"%d\" stroke-linecap=\"round\" opacity=\".5\" d=\"",
            colour, DOT_PX);
    for (size_t i = 0; i < series->count; i++) {
        double x = x_px(canvas, plot_series_x(series, i)), y = y_px(canvas, series->y[i]);

        if (!(x >= 0 && x < canvas->right_px + 1 && y >= 0 && y < canvas->bottom_px + 1))
            continue;

        size_t place = (size_t)(y / DOT_PX) * across + (size_t)(x / DOT_PX);
        if (!taken || !taken[place])
            fprintf(canvas->out, "M%.0f %.0fh0", x, y);
        if (taken)
            taken[place] = true;
    }
    fputs("\"/>\n", canvas->out);
    free(taken);
}

static void draw_series(const struct canvas *canvas, const struct plot *plot)
{
    double legend_px = LEFT_PX;

    for (size_t s = 0; s < plot->series_count; s++) {
        const struct plot_series *series = &plot->series[s];
        const char *colour = colours[s % ARRAY_LENGTH(colours)];

        (series->style == PLOT_POINTS ? draw_points : draw_line)(canvas, series, colour);
        if (!series->label)
            continue;
        fprintf(canvas->out, "<path d=\"M%.0f 34h12\" stroke=\"%s\" stroke-width=\"4\"/>\n",
                legend_px, colour);
        draw_text(canvas->out, legend_px + 16, 38, "", series->label, "");
        legend_px += 32 + 7 * (double)strlen(series->label);
    }
}

static void draw_mark(const struct canvas *canvas, const struct plot_mark *mark)
{
    double x = x_px(canvas, mark->x);

    if (!(mark->x >= canvas->x.low && mark->x <= canvas->x.high))
        return;
    fprintf(canvas->out, "<path d=\"M%.1f %dV%d\" stroke=\"%s\" stroke-dasharray=\"3 3\"/>\n", x,
            TOP_PX, canvas->bottom_px, mark->label ? "#000" : "#aaa");
    if (mark->label)
        draw_text(canvas->out, 4 - canvas->bottom_px, x - 4, "transform=\"rotate(-90)\"",
                  mark->label, "");
}

void plot_svg(FILE *out, const struct plot *plot, int width_px, int height_px)
{
    struct canvas canvas = {
        .out = out,
        .x = plot_scale_x(plot, width_px / 100),
        .y = plot_scale_y(plot, height_px / 50),
        .right_px = (int)fmax(width_px - RIGHT_PX, LEFT_PX + 1),
        .bottom_px = (int)fmax(height_px - BOTTOM_PX, TOP_PX + 1),
    };

    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n<title>",
            width_px, height_px, width_px, height_px);
    plot_markup_text(out, plot->title);
    fputs("</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
    draw_text(out, LEFT_PX, 20, "font-size=\"14\" font-weight=\"bold\"", plot->title, "");
    draw_axes(&canvas, plot);
    for (size_t i = 0; i < plot->mark_count; i++)
        draw_mark(&canvas, &plot->marks[i]);
    draw_series(&canvas, plot);
    fputs("</svg>\n", out);
}

int plot_svg_save(const char *path, const struct plot *plot, struct error *err)
{
    FILE *out = fopen(path, "we");

    if (!out)
        return error_errno(err, "%s", path);
    plot_svg(out, plot, 900, 340);

    bool failed = ferror(out);
    return fclose(out) != 0 || failed ? error_errno(err, "%s", path) : 0;
}
