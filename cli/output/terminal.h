/* Standard output, for commands that redraw. */
#pragma once

#include <stdbool.h>

struct terminal {
    int columns, lines;
    bool in_place; /* false for a pipe or a dumb terminal, which has no limit of lines */
};

struct terminal terminal_measure(void);
