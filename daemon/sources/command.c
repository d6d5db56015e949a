/* The source that runs a command. */
#include "common/subprocess.h"
#include "daemon/sources/line_pipe.h"

static int forward(void *lines, int fd, struct error *err)
{
    return line_pipe_forward(lines, fd, err);
}

int source_read_command(struct source *source, struct error *err)
{
    const struct subprocess shell = {
        .argv = (const char *[]){"/bin/sh", "-c", source->settings.command, NULL},
        .name = source->name,
        .timeout_s = source->settings.timeout_s,
        .stop_fd = &source->stop_fd,
    };
    struct line_pipe *lines = line_pipe_start(source, false, err);
    enum subprocess_result result;

    if (!lines)
        return -1;
    if ((result = subprocess_run(&shell, forward, lines, err)) == SUBPROCESS_OK)
        return line_pipe_finish(lines, true, err);
    /* What a command printed counts even if it then failed, as pdsh does when one host is down. */
    line_pipe_finish(lines, result != SUBPROCESS_KILLED, NULL);
    return -1;
}
