/* Draws the heat map. Every cell is readable without colour, and the terminal's modes are left
 * alone, so that nothing has to be put back after a signal. */
#include "cli/health/heatmap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/ost_groups.h"
#include "cli/output/terminal.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "loadtable/reader.h"

#define LABEL_COLUMNS 8
#define FRAME_LINES 3 /* the title, the legend, and the line of the cursor */
#define GROUP_LINES 3 /* a blank one, its heading and its troubles */
#define SATURATED 10

struct screen {
    int columns, lines;
    bool terminal, colour;
    int drawn;
    int cell_columns;
    size_t cells_per_line, osts_per_cell;
};

static struct screen measure_screen(void)
{
    const char *plain = getenv("NO_COLOR");
    struct terminal terminal = terminal_measure();

    return (struct screen){terminal.columns, terminal.lines, terminal.in_place,
                           .colour = terminal.in_place && !(plain && *plain)};
}

static bool has_room(const struct screen *screen)
{
    return screen->drawn < screen->lines - 1;
}

static void end_line(struct screen *screen)
{
    fputs(screen->terminal ? "\033[K\n" : "\n", stdout);
    screen->drawn++;
}

static void draw_text(struct screen *screen, const char *text)
{
    if (!has_room(screen))
        return;
    printf("%.*s", screen->terminal ? screen->columns - 1 : 1024, TEXT_ESCAPED(text));
    end_line(screen);
}

static bool fits(const struct screen *screen, const struct load_view *view)
{
    size_t per_line = screen->cells_per_line * screen->osts_per_cell, lines = FRAME_LINES;

    for (struct ost_group group = {0}; osts_next_group(view, &group);)
        lines += GROUP_LINES + (group.count + per_line - 1) / per_line;
    return lines <= (size_t)screen->lines;
}

/* Wide cells if they fit, then narrow ones, then several OSTs to a cell. A line has a multiple of
 * 16 cells, since OSTs are numbered in hexadecimal. */
static void lay_out(struct screen *screen, const struct load_view *view)
{
    screen->osts_per_cell = 1;
    for (int columns = 2; columns > 0; columns--) {
        int cells = (screen->columns - 1 - LABEL_COLUMNS) / columns;

        screen->cell_columns = columns;
        screen->cells_per_line = cells < 16 ? 8 : cells / 16 * 16;
        if (fits(screen, view))
            return;
    }
    while (!fits(screen, view) && screen->cells_per_line * screen->osts_per_cell < view->count)
        screen->osts_per_cell *= 2;
}

/* `tenths` is -1 for unknown. */
static void draw_cell(const struct screen *screen, int tenths, char mark)
{
    /* xterm's palette, from dark blue through green and yellow to red. */
    static const int colours[] = {240, 17, 24, 30, 35, 71, 143, 220, 214, 208, 202, 196};
    char level = "?0123456789#"[tenths + 1];

    if (screen->colour)
        printf("\033[48;5;%d;38;5;%d%sm", colours[tenths + 1], tenths < 3 ? 253 : 16,
               mark != ' ' ? ";1;4" : "");
    if (screen->cell_columns == 2)
        printf("%c%c", level, mark);
    else
        putchar(mark != ' ' ? mark : level);
    if (screen->colour)
        fputs("\033[m", stdout);
}

/* A cell shows the worst of its OSTs, and unknown is worse than any load. */
static void draw_osts(const struct screen *screen, const struct load_ost *osts, size_t count)
{
    bool unknown = false, full = false, slow = false;
    double share = 0;

    for (const struct load_ost *ost = osts; ost < osts + count; ost++) {
        unknown |= !ost->known;
        full |= ost->condition.nearly_full;
        slow |= ost->condition.slow || ost->condition.straggler;
        share = fmax(share,
                     (ost->read_bytes_per_s + ost->write_bytes_per_s) / ost->capacity_bytes_per_s);
    }
    draw_cell(screen, unknown ? -1 : (int)fmin(share * 10, SATURATED), " FS!"[full + 2 * slow]);
}

static void draw_heading(struct screen *screen, const struct ost_group *group)
{
    const struct load_ost *first = group->osts;
    const struct load_condition *shared = &first->condition;
    char line[512] = "";

    text_append(line, sizeof line, "%s%s%s: %zu OST%s, %s of %s", first->filesystem,
                *first->pool ? "." : "", first->pool, group->count, text_plural(group->count),
                units_rate(group->newest_bytes_per_s).text,
                units_rate(group->capacity_bytes_per_s).text);
    if (shared->metadata_ops_per_s > 0)
        text_append(line, sizeof line, ", %.0f metadata operations/s", shared->metadata_ops_per_s);
    draw_text(screen, "");
    draw_text(screen, line);
    *line = '\0';
    if (shared->metadata_storm)
        text_append(line, sizeof line, "  METADATA STORM");
    if (group->known < group->count)
        text_append(line, sizeof line, "  %zu unknown", group->count - group->known);
    if (group->nearly_full > 0)
        text_append(line, sizeof line, "  %zu nearly full", group->nearly_full);
    if (group->slow > 0)
        text_append(line, sizeof line, "  %zu slow", group->slow);
    if (*line)
        draw_text(screen, line);
}

static void draw_group(struct screen *screen, const struct ost_group *group)
{
    size_t step = screen->osts_per_cell;

    while (step > 1 && group->count <= screen->cells_per_line * (step / 2))
        step /= 2;
    draw_heading(screen, group);
    for (size_t at = 0; at < group->count && has_room(screen);) {
        const char *name = group->osts[at].name;
        size_t length = strlen(name), shown = LABEL_COLUMNS - 1;

        printf("%*s ", (int)shown, TEXT_ESCAPED(name + (length > shown ? length - shown : 0)));
        for (size_t i = 0; i < screen->cells_per_line && at < group->count; i++, at += step)
            draw_osts(screen, group->osts + at,
                      group->count - at < step ? group->count - at : step);
        end_line(screen);
    }
}

static void draw_view(struct screen *screen, struct load_view *view)
{
    char title[256] = "";

    osts_sort_by_pool(view);
    lay_out(screen, view);
    text_append(title, sizeof title, "OST load at %s", units_time(clock_now_s()).text);
    if (view->stale)
        text_append(title, sizeof title, ", STALE for %s", units_duration(view->age_s).text);
    if (screen->osts_per_cell > 1)
        text_append(title, sizeof title, "; a cell is the worst of up to %zu OSTs",
                    screen->osts_per_cell);
    draw_text(screen, title);
    draw_text(screen, view->count > 0 ? "0-9 tenths of capacity  # saturated  ? unknown  "
                                        "F nearly full  S slow  ! both"
                                      : "iogated has had no counters yet: see its log");
    for (struct ost_group group = {0}; osts_next_group(view, &group);)
        draw_group(screen, &group);
}

void heatmap_watch(const char *state_dir)
{
    static char frame[1 << 16];

    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    do {
        struct screen screen = measure_screen();
        struct error err;
        struct load_view *view = loadtable_read(state_dir, clock_steady_s(), &err);

        if (screen.terminal)
            fputs("\033[H", stdout);
        if (view)
            draw_view(&screen, view);
        else
            draw_text(&screen, err.text);
        fputs(screen.terminal ? "\033[J" : "\n", stdout);
        load_view_destroy(view);
    } while (fflush(stdout) == 0 && sleep(1) == 0);
}
