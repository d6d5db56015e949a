/* Passes input to the readers through a socket, whole lines at a time. */
#include "daemon/sources/line_pipe.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/diag.h"

#define BUFFER_BYTES 65536
#define DRAIN_POLL_US 50000

enum {
    WRITER_END,
    READER_END
};

struct line_pipe {
    struct source *source;
    struct source_output output;
    int socket[2];
    pthread_t thread;
    bool endless;
    int result;
    struct error err;
    char buffer[BUFFER_BYTES];
    size_t length;
};

static void log_bad_line(void *arg, const char *message)
{
    struct source *source = arg;

    diag_limited(&source->bad_input, "%s", message);
}

static void *run_reader(void *arg)
{
    struct line_pipe *lines = arg;
    struct source *source = lines->source;
    const struct record_sink sink = source_output_sink(&lines->output);
    struct reader_options options = source->options;
    struct reader_report report;

    options.bad_line = log_bad_line;
    options.collector_arg = source;
    lines->result = reader_read_fd(lines->socket[READER_END], source->name, &options, &sink,
                                   &report, &lines->err);
    if (lines->result == 0 && report.samples + report.stats + report.job_samples == 0 &&
        !lines->endless)
        lines->result = error_set(&lines->err, "%s gave no counters", source->name);
    if (lines->result < 0 && lines->endless && !lines->output.closed)
        diag_warning("%s; nothing more is taken from it", lines->err.text);
    shutdown(lines->socket[READER_END], SHUT_RDWR); /* the writer must not wait for a reader */
    return NULL;
}

struct line_pipe *line_pipe_start(struct source *source, bool endless, struct error *err)
{
    struct line_pipe *lines = calloc(1, sizeof *lines);

    if (lines && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lines->socket) == 0) {
        int cause;

        lines->source = source;
        lines->output.tracker = source->output.tracker;
        lines->output.recorder = source->output.recorder;
        lines->endless = endless;
        cause = pthread_create(&lines->thread, NULL, run_reader, lines);
        if (cause == 0)
            return lines;
        close(lines->socket[WRITER_END]);
        close(lines->socket[READER_END]);
        errno = cause;
    }
    error_format_errno(err, "cannot start to read %s", source->name);
    free(lines);
    return NULL;
}

/* Passes on the first `length` buffered bytes. A reader that has given up gets none. */
static void send_bytes(struct line_pipe *lines, size_t length)
{
    for (size_t at = 0; at < length;) {
        ssize_t sent =
            send(lines->socket[WRITER_END], lines->buffer + at, length - at, MSG_NOSIGNAL);

        if (sent < 0)
            break;
        at += sent;
    }
    lines->length -= length;
    memmove(lines->buffer, lines->buffer + length, lines->length);
}

int line_pipe_forward(struct line_pipe *lines, int fd, struct error *err)
{
    ssize_t got = read(fd, lines->buffer + lines->length, sizeof lines->buffer - lines->length);
    const char *end;

    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return 1;
    if (got <= 0)
        return got == 0 ? 0 : error_errno(err, "cannot read %s", lines->source->name);
    lines->length += got;
    if ((end = memrchr(lines->buffer, '\n', lines->length)))
        send_bytes(lines, end + 1 - lines->buffer);
    else if (lines->length == sizeof lines->buffer)
        send_bytes(lines, lines->length);
    return 1;
}

/* Lets the reader take the complete lines that are on their way, but not act on the end. */
static void close_when_drained(struct line_pipe *lines)
{
    struct pollfd unread = {.fd = lines->socket[READER_END], .events = POLLIN};

    do
        usleep(DRAIN_POLL_US);
    while (poll(&unread, 1, 0) > 0 && !(unread.revents & POLLHUP));
    usleep(DRAIN_POLL_US);
    lines->output.closed = true;
}

int line_pipe_finish(struct line_pipe *lines, bool complete, struct error *err)
{
    int result;

    if (complete)
        send_bytes(lines, lines->length);
    else
        close_when_drained(lines);
    close(lines->socket[WRITER_END]);
    pthread_join(lines->thread, NULL);
    close(lines->socket[READER_END]);
    result = lines->result < 0 ? error_set(err, "%s", lines->err.text) : 0;
    free(lines);
    return result;
}
