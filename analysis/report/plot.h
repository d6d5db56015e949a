/* Plots with axes and units, as SVG or as text. Every label may be a user's text. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "common/error.h"

enum plot_unit {
    PLOT_NUMBER,
    PLOT_SECONDS,
    PLOT_BYTES,
    PLOT_BYTES_PER_S,
    PLOT_TIME, /* epoch seconds, shown in local time */
};

enum plot_style {
    PLOT_LINE,
    PLOT_AREA, /* a line, filled down to zero */
    PLOT_POINTS,
};

struct plot_axis {
    const char *label; /* without the unit, which is added */
    enum plot_unit unit;
};

struct plot_series {
    const char *label; /* for the legend, or NULL */
    enum plot_style style;
    const double *x; /* ascending, except for points; NULL for 0, 1, 2... */
    const double *y; /* NAN breaks a line */
    size_t count;
};

/* A vertical line, such as an event. */
struct plot_mark {
    double x;
    const char *label; /* or NULL */
};

/* The axes span the data, and the y axis includes zero. */
struct plot {
    const char *title;
    struct plot_axis x, y;
    const struct plot_series *series;
    size_t series_count;
    const struct plot_mark *marks;
    size_t mark_count;
};

/* Writes one <svg> element, which serves as a file or inside HTML. Its size is bounded by the
 * pixels, not by the data, and no peak is lost. The caller checks `out` for errors. */
void plot_svg(FILE *out, const struct plot *plot, int width_px, int height_px);

/* The same at a usual size, as the file `path`. */
int plot_svg_save(const char *path, const struct plot *plot, struct error *err);

/* Draws the first series as bars, each the greatest value in its column. `columns` includes the
 * axis. Uses block characters if the locale's variables name UTF-8. */
void plot_terminal(FILE *out, const struct plot *plot, int columns, int rows);

/* Writes text for an element or a quoted attribute of SVG or HTML. NULL writes nothing. */
void plot_markup_text(FILE *out, const char *text);
