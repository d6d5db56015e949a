/* The source that reads standard input. */
#include <poll.h>
#include <unistd.h>

#include "common/diag.h"
#include "daemon/sources/feed.h"

int source_read_stdin(struct source *source, struct error *err)
{
    struct pollfd waits[] = {{source->stop_fd, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    struct feed *feed = feed_start(source, true, err);
    int more = 1;

    if (!feed)
        return -1;
    while (more > 0 && poll(waits, 2, -1) > 0 && !waits[0].revents)
        more = feed_pump(feed, STDIN_FILENO, err);
    feed_finish(feed, more == 0, NULL); /* an endless feed has logged its errors */
    if (more == 0)
        diag_note("standard input has ended: its OSTs will become unknown");
    return more < 0 ? -1 : 0;
}
