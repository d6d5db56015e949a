/* One line on a terminal that tells how far long work has come. Elsewhere it prints nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct progress {
    char stage[64];
    size_t first_done; /* when the stage was first reported, which is not 0 after a resumption */
    double began_s;
    double shown_s;
    bool on_screen;
};

/* `progress` is a struct progress. It may be called as often as is convenient. A `total` of 0
 * erases the line. */
void progress_report(void *progress, const char *stage, size_t done, size_t total);

/* Erases the line; call it before printing anything else. */
void progress_clear(struct progress *progress);
