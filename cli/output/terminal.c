/* The terminal's size. */
#include "cli/output/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct terminal terminal_measure(void)
{
    const char *kind = getenv("TERM");
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0 &&
        kind && strcmp(kind, "dumb") != 0)
        return (struct terminal){size.ws_col, size.ws_row, true};
    return (struct terminal){80, 1 << 20, false};
}
