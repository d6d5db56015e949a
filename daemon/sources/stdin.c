/* The source that reads standard input. */
#include <poll.h>
#include <unistd.h>

#include "common/diag.h"
#include "daemon/sources/line_pipe.h"

int source_read_stdin(struct source *source, struct error *err)
{
    struct pollfd waits[] = {{source->stop_fd, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    struct line_pipe *lines = line_pipe_start(source, true, err);
    int more = 1;

    if (!lines)
        return -1;
    while (more > 0 && poll(waits, 2, -1) > 0 && !waits[0].revents)
        more = line_pipe_forward(lines, STDIN_FILENO, err);
    line_pipe_finish(lines, more == 0, NULL); /* an endless pipe has logged its errors */
    if (more == 0)
        diag_note("standard input has ended: its OSTs will become unknown");
    return more < 0 ? -1 : 0;
}
