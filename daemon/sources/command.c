/* The source that runs a command. */
#include "common/subprocess.h"
#include "daemon/sources/feed.h"

static int pump(void *feed, int fd, struct error *err)
{
    return feed_pump(feed, fd, err);
}

int source_read_command(struct source *source, struct error *err)
{
    const struct subprocess shell = {
        .argv = (const char *[]){"/bin/sh", "-c", source->settings.command, NULL},
        .name = source->name,
        .timeout_s = source->settings.timeout_s,
        .stop_fd = &source->stop_fd,
    };
    struct feed *feed = feed_start(source, false, err);
    enum subprocess_result result;

    if (!feed)
        return -1;
    if ((result = subprocess_run(&shell, pump, feed, err)) == SUBPROCESS_OK)
        return feed_finish(feed, true, err);
    /* What a command printed counts even if it then failed, as pdsh does when one host is down. */
    feed_finish(feed, result != SUBPROCESS_KILLED, NULL);
    return -1;
}
