/* Each file system's OSTs over time. The picture's size depends on neither their number nor the
 * span. */
#include <math.h>
#include <stdlib.h>

#include "analysis/report/plot_scale.h"
#include "analysis/report/png.h"
#include "analysis/report/sections.h"
#include "common/array.h"
#include "knowledgebase/ost_list.h"
#include "knowledgebase/traffic.h"

#define LEFT_PX 64
#define TOP_PX 8
#define COLUMNS 860
#define MAX_ROWS 256
#define ALL_ROWS 2048 /* of all file systems together */
#define LEVELS 64     /* the colour after them is for unknown time */
#define LEGEND_PX 256

struct heat_map {
    const struct kb_filesystem *filesystem;
    struct target_name *targets;
    size_t osts_per_row;
    struct png_image image;
    double from_s, to_s;
    int height_px;
};

/* From pale yellow to dark red: lightness alone carries the value. */
static void make_palette(unsigned char palette[LEVELS + 1][3])
{
    static const double stops[][3] = {
        {255, 252, 235}, {254, 217, 118}, {253, 141, 60}, {215, 35, 35}, {90, 0, 35}};
    const size_t spans = ARRAY_LENGTH(stops) - 1;

    for (int level = 0; level < LEVELS; level++) {
        double place = (double)level / LEVELS * spans;
        int stop = (int)place;

        for (int i = 0; i < 3; i++) {
            palette[level][i] =
                (unsigned char)(stops[stop][i] +
                                (place - stop) * (stops[stop + 1][i] - stops[stop][i]));
            palette[LEVELS][i] = 200;
        }
    }
}

/* By the square root, since a mean over many minutes is mostly small. */
static unsigned char level_of(double share)
{
    return isnan(share) ? LEVELS : (unsigned char)fmin(LEVELS - 1, sqrt(share) * LEVELS);
}

/* A row of several OSTs shows the busiest. */
static void paint(const struct heat_map *map, const struct traffic_grid *grid,
                  const struct ost_list *capacities, unsigned char *pixels)
{
    for (size_t row = 0; row < map->image.height; row++) {
        for (size_t column = 0; column < grid->length; column++) {
            double share = NAN;

            for (size_t ost = row * map->osts_per_row;
                 ost < (row + 1) * map->osts_per_row && ost < grid->target_count; ost++) {
                size_t at = ost * grid->length + column;

                share = fmax(share, (grid->read_bytes_per_s[at] + grid->write_bytes_per_s[at]) /
                                        capacities->bytes_per_s[ost]);
            }
            pixels[row * grid->length + column] = level_of(share);
        }
    }
}

static void label(FILE *out, double x, double y, const char *anchor, const char *text)
{
    fprintf(out, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">", x, y, anchor);
    plot_markup_text(out, text);
    fputs("</text>\n", out);
}

static int picture(FILE *out, const struct png_image *image, int x, int y, int width, int height)
{
    int status;

    fprintf(out,
            "<image x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" preserveAspectRatio=\"none\" "
            "style=\"image-rendering:pixelated\" href=\"",
            x, y, width, height);
    status = png_print_url(out, image);
    fprintf(out,
            "\"/>\n<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" "
            "stroke=\"#888\"/>\n",
            x, y, width, height);
    return status;
}

static void draw_axes(FILE *out, const struct heat_map *map)
{
    struct plot_scale time = plot_scale_make(PLOT_TIME, map->from_s, map->to_s, 7);
    size_t rows = map->image.height, every = (size_t)ceil(rows * 20.0 / map->height_px);
    int bottom_px = TOP_PX + map->height_px;

    for (int tick = 0; tick < time.ticks; tick++) {
        double at_s = plot_scale_tick(&time, tick),
               x = LEFT_PX + COLUMNS * plot_scale_share(&time, at_s);

        fprintf(out, "<path d=\"M%.0f %dv5\" stroke=\"#888\"/>\n", x, bottom_px);
        label(out, x, bottom_px + 18, "middle", plot_scale_text(&time, at_s).text);
    }
    label(out, LEFT_PX + COLUMNS / 2.0, bottom_px + 34, "middle", "local time");
    for (size_t row = 0; row < rows; row += every) {
        const struct target_name *target = &map->targets[row * map->osts_per_row];

        label(out, LEFT_PX - 6, TOP_PX + (row + 0.5) * map->height_px / rows + 4, "end",
              target->index < 0 ? target->name : units_exact(target->index).text);
    }
    fprintf(out,
            "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\">OST</text>\n",
            TOP_PX + map->height_px / 2);
}

static int draw_legend(FILE *out, const struct heat_map *map, int y)
{
    static const int percents[] = {0, 5, 25, 50, 100};
    unsigned char ramp[LEVELS + 1];
    struct png_image image = {LEVELS, 1, ramp, map->image.palette, LEVELS + 1};
    char text[8];

    for (int level = 0; level <= LEVELS; level++)
        ramp[level] = (unsigned char)level;
    for (size_t i = 0; i < ARRAY_LENGTH(percents); i++) {
        snprintf(text, sizeof text, "%d%%", percents[i]);
        label(out, LEFT_PX + LEGEND_PX * sqrt(percents[i] / 100.0), y + 26, "middle", text);
    }
    label(out, LEFT_PX + LEGEND_PX + 10, y + 11, "start",
          "reads and writes, as a share of the OST's capacity; grey is unknown");
    return picture(out, &image, LEFT_PX, y, LEGEND_PX, 12);
}

static int draw(FILE *out, const struct heat_map *map, struct error *err)
{
    int height_px = TOP_PX + map->height_px + 76;

    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" font-size=\"12\" role=\"img\">\n",
            REPORT_WIDTH_PX, height_px, REPORT_WIDTH_PX, height_px);
    draw_axes(out, map);
    if (picture(out, &map->image, LEFT_PX, TOP_PX, COLUMNS, map->height_px) < 0 ||
        draw_legend(out, map, TOP_PX + map->height_px + 44) < 0)
        return error_no_memory(err);
    fputs("</svg>\n", out);
    return 0;
}

static void describe(FILE *out, const struct heat_map *map, const struct traffic_grid *grid,
                     const struct ost_list *capacities)
{
    html_element(out, "h3", "%s", map->filesystem->name);
    html_paragraph(out, "%zu OSTs of %s%s. A column is the mean over %s%s.", grid->target_count,
                   units_rate(capacities->mean_bytes_per_s).text,
                   capacities->assumed ? " (assumed: set load.ost_capacity)" : "",
                   units_duration((double)grid->step_ms / 1000).text,
                   map->osts_per_row > 1 ? ", and a row the busiest of several OSTs" : "");
}

static int write_map(const struct report *report, struct heat_map *map, size_t max_rows,
                     struct error *err)
{
    const char *name = map->filesystem->name;
    double span_ms = 1000 * (map->to_s - map->from_s),
           step_ms = ceil(fmax(span_ms / COLUMNS, (double)map->filesystem->step_ms));
    unsigned char palette[LEVELS + 1][3], *pixels = malloc(COLUMNS * max_rows);
    struct ost_list capacities = {0};
    struct traffic_grid *grid = NULL;
    size_t osts = 0;
    int status =
        pixels ? kb_targets(report->kb, name, &map->targets, &osts, err) : error_no_memory(err);

    if (status < 0 || ost_list_read(&capacities, report->kb, report->settings, name, err) < 0 ||
        !(grid = kb_traffic_grid(report->kb, name, (int64_t)(1000 * map->from_s), (int64_t)step_ms,
                                 (size_t)fmin(COLUMNS, ceil(span_ms / step_ms)), err)))
        status = -1;
    if (grid) {
        make_palette(palette);
        map->to_s = map->from_s + step_ms * grid->length / 1000;
        map->osts_per_row = (osts + max_rows - 1) / max_rows;
        map->image = (struct png_image){
            (uint32_t)grid->length, (uint32_t)((osts + map->osts_per_row - 1) / map->osts_per_row),
            pixels, (const unsigned char(*)[3])palette, LEVELS + 1};
        map->height_px =
            (int)(map->image.height * fmin(20, floor((double)MAX_ROWS / map->image.height)));
        paint(map, grid, &capacities, pixels);
        describe(report->out, map, grid, &capacities);
        status = draw(report->out, map, err);
    }
    traffic_grid_destroy(grid);
    ost_list_release(&capacities);
    free(map->targets);
    free(pixels);
    return status;
}

int report_heat_maps(const struct report *report, struct error *err)
{
    struct kb_filesystem *filesystems = NULL;
    size_t count = 0;
    int status = kb_filesystems(report->kb, &filesystems, &count, err);

    for (size_t i = 0; status == 0 && i < count; i++) {
        struct heat_map map = {
            &filesystems[i], .from_s = fmax(report->from_s, (double)filesystems[i].first_ms / 1000),
            .to_s = fmin(report->to_s, (double)filesystems[i].last_ms / 1000)};

        if (map.to_s <= map.from_s || filesystems[i].step_ms == 0)
            continue;
        status =
            write_map(report, &map, (size_t)fmax(1, fmin(MAX_ROWS, (double)ALL_ROWS / count)), err);
    }
    free(filesystems);
    return status;
}
