/* Progress on a terminal. */
#include "cli/output/progress.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

#define REDRAW_S 0.2
#define ESTIMATE_AFTER_S 2
#define LINE_WIDTH 79

static void draw(struct progress *progress, size_t done, size_t total)
{
    double elapsed_s = progress->shown_s - progress->began_s;
    char line[LINE_WIDTH + 1] = "";

    text_append(line, sizeof line, "%s: %zu of %zu (%zu%%)", progress->stage, done, total,
                100 * done / total);
    if (elapsed_s >= ESTIMATE_AFTER_S && done > progress->first_done && done < total) {
        double left_s = elapsed_s * (double)(total - done) / (double)(done - progress->first_done);

        text_append(line, sizeof line, ", about %s left", units_duration(ceil(left_s)).text);
    }
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
    progress->on_screen = true;
}

void progress_report(void *progress, const char *stage, size_t done, size_t total)
{
    struct progress *state = progress;
    double now_s = clock_steady_s();

    if (total == 0) {
        progress_clear(state);
        return;
    }
    if (strcmp(stage, state->stage) != 0 || done < state->first_done) {
        TEXT_COPY(state->stage, stage);
        state->first_done = done;
        state->began_s = now_s;
    } else if (now_s - state->shown_s < REDRAW_S) {
        return;
    }
    state->shown_s = now_s;
    if (isatty(STDERR_FILENO))
        draw(state, done, total);
}

void progress_clear(struct progress *progress)
{
    if (progress->on_screen)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    progress->on_screen = false;
}
