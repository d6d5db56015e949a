/* Feeds the readers through a socket, whole lines at a time. */
#include "daemon/sources/feed.h"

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
    PUMP_END,
    READER_END
};

struct feed {
    struct source *source;
    struct relay relay;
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

static void *read_feed(void *arg)
{
    struct feed *feed = arg;
    struct source *source = feed->source;
    const struct record_sink sink = relay_sink(&feed->relay);
    struct reader_options options = source->options;
    struct reader_report report;

    options.bad_line = log_bad_line;
    options.collector_arg = source;
    feed->result = reader_read_fd(feed->socket[READER_END], source->name, &options, &sink, &report,
                                  &feed->err);
    if (feed->result == 0 && report.samples + report.facts + report.job_samples == 0 &&
        !feed->endless)
        feed->result = error_set(&feed->err, "%s gave no counters", source->name);
    if (feed->result < 0 && feed->endless && !feed->relay.closed)
        diag_warning("%s; nothing more is taken from it", feed->err.text);
    shutdown(feed->socket[READER_END], SHUT_RDWR); /* the pump must not wait for a reader */
    return NULL;
}

struct feed *feed_start(struct source *source, bool endless, struct error *err)
{
    struct feed *feed = calloc(1, sizeof *feed);

    if (feed && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, feed->socket) == 0) {
        int cause;

        feed->source = source;
        feed->relay.tracker = source->relay.tracker;
        feed->relay.recorder = source->relay.recorder;
        feed->endless = endless;
        cause = pthread_create(&feed->thread, NULL, read_feed, feed);
        if (cause == 0)
            return feed;
        close(feed->socket[PUMP_END]);
        close(feed->socket[READER_END]);
        errno = cause;
    }
    error_format_errno(err, "cannot start to read %s", source->name);
    free(feed);
    return NULL;
}

/* Passes on the first `length` buffered bytes. A reader that has given up gets none. */
static void pass_on(struct feed *feed, size_t length)
{
    for (size_t at = 0; at < length;) {
        ssize_t sent = send(feed->socket[PUMP_END], feed->buffer + at, length - at, MSG_NOSIGNAL);

        if (sent < 0)
            break;
        at += sent;
    }
    feed->length -= length;
    memmove(feed->buffer, feed->buffer + length, feed->length);
}

int feed_pump(struct feed *feed, int fd, struct error *err)
{
    ssize_t got = read(fd, feed->buffer + feed->length, sizeof feed->buffer - feed->length);
    const char *end;

    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return 1;
    if (got <= 0)
        return got == 0 ? 0 : error_errno(err, "cannot read %s", feed->source->name);
    feed->length += got;
    if ((end = memrchr(feed->buffer, '\n', feed->length)))
        pass_on(feed, end + 1 - feed->buffer);
    else if (feed->length == sizeof feed->buffer)
        pass_on(feed, feed->length);
    return 1;
}

/* Lets the reader take the complete lines that are on their way, but not act on the end. */
static void close_when_drained(struct feed *feed)
{
    struct pollfd unread = {.fd = feed->socket[READER_END], .events = POLLIN};

    do
        usleep(DRAIN_POLL_US);
    while (poll(&unread, 1, 0) > 0 && !(unread.revents & POLLHUP));
    usleep(DRAIN_POLL_US);
    feed->relay.closed = true;
}

int feed_finish(struct feed *feed, bool complete, struct error *err)
{
    int result;

    if (complete)
        pass_on(feed, feed->length);
    else
        close_when_drained(feed);
    close(feed->socket[PUMP_END]);
    pthread_join(feed->thread, NULL);
    close(feed->socket[READER_END]);
    result = feed->result < 0 ? error_set(err, "%s", feed->err.text) : 0;
    free(feed);
    return result;
}
