/* Feeds the readers through a socket. A persistent feed sends each line as a packet of its own, so
 * a reader that fails has taken nothing past the bad line, and the next one starts just there. */
#include "daemon/feed.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/text.h"

#define BUFFER_BYTES 65536
#define DRAIN_POLL_US 50000
#define PACKET_BYTES 4096 /* less than a reader asks for, or the rest of a packet would be lost */

enum {
    PUMP_END,
    READER_END
};

struct feed {
    struct source *source;
    bool persistent;
    int socket[2];
    pthread_t thread;
    atomic_bool muted;
    int result;
    struct error err;
    pthread_mutex_t mutex;
    char header[PACKET_BYTES]; /* the last line that looked like a CSV header; under the mutex */
    char buffer[BUFFER_BYTES];
    size_t length;
};

static int pass_sample(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct feed *feed = arg;
    const struct record_sink *sink = &feed->source->sink;

    return feed->muted ? 0 : sink->counters(sink->arg, sample, err);
}

static int read_feed(struct feed *feed, const char *name, const struct reader_options *options,
                     struct reader_report *report)
{
    const struct record_sink sink = {.arg = feed, .counters = pass_sample};

    if (reader_read_fd(feed->socket[READER_END], name, options, &sink, report, &feed->err) < 0)
        return -1;
    return report->samples > 0 ? 0 : error_set(&feed->err, "%s gave no counters", name);
}

static void *read_once(void *arg)
{
    struct feed *feed = arg;
    struct reader_report report;

    feed->result = read_feed(feed, feed->source->name, &feed->source->options, &report);
    shutdown(feed->socket[READER_END], SHUT_RDWR); /* the pump must not wait for a reader */
    return NULL;
}

/* A reader that starts in the middle of a CSV stream is told the header that it has missed. */
static void recall_header(struct feed *feed, char columns[PACKET_BYTES], char delimiter[2],
                          struct reader_options *options)
{
    pthread_mutex_lock(&feed->mutex);
    text_copy(columns, PACKET_BYTES, feed->header);
    pthread_mutex_unlock(&feed->mutex);
    *delimiter = columns[strcspn(columns, ",;\t|")];
    if (!*delimiter)
        return;
    for (char *at = columns; (at = strchr(at, *delimiter)); at++)
        *at = ',';
    options->columns = columns;
    options->delimiter = delimiter;
}

static void *read_persistently(void *arg)
{
    struct feed *feed = arg;
    struct source *source = feed->source;
    struct reader_options options = source->options;
    char name[sizeof source->name + 32], columns[PACKET_BYTES], delimiter[2] = "", byte;
    struct reader_report report;

    TEXT_COPY(name, source->name);
    while (recv(feed->socket[READER_END], &byte, 1, MSG_PEEK) > 0 &&
           read_feed(feed, name, &options, &report) < 0 && !feed->muted) {
        complain(&source->bad_input, "%s", feed->err.text);
        /* An error that names no line may have taken none, and would come again at once. */
        if (strncmp(feed->err.text, name, strlen(name)) != 0 ||
            strspn(feed->err.text + strlen(name), ":0123456789") < 2)
            recv(feed->socket[READER_END], &byte, 1, 0);
        snprintf(name, sizeof name, "%s (since its last error)", source->name);
        options = source->options;
        recall_header(feed, columns, delimiter, &options);
    }
    shutdown(feed->socket[READER_END], SHUT_RDWR);
    return NULL;
}

struct feed *feed_start(struct source *source, bool persistent, struct error *err)
{
    struct feed *feed = calloc(1, sizeof *feed);
    int type = (persistent ? SOCK_SEQPACKET : SOCK_STREAM) | SOCK_CLOEXEC;

    if (feed && socketpair(AF_UNIX, type, 0, feed->socket) == 0) {
        int cause;

        feed->source = source;
        feed->persistent = persistent;
        pthread_mutex_init(&feed->mutex, NULL);
        cause =
            pthread_create(&feed->thread, NULL, persistent ? read_persistently : read_once, feed);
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

static void note_header(struct feed *feed, const char *line, size_t length)
{
    char text[PACKET_BYTES + 1];

    memcpy(text, line, length);
    text[length] = '\0';
    text[strcspn(text, "\r\n")] = '\0';
    if (*text == '#' || !strcasestr(text, "bytes") || !strcasestr(text, "read") ||
        !strcasestr(text, "write"))
        return;
    pthread_mutex_lock(&feed->mutex);
    TEXT_COPY(feed->header, text);
    pthread_mutex_unlock(&feed->mutex);
}

/* Passes on the first `length` buffered bytes. A reader that has given up gets none. */
static void pass_on(struct feed *feed, size_t length)
{
    for (size_t at = 0; at < length;) {
        const char *part = feed->buffer + at, *end;
        size_t size = length - at;
        ssize_t sent;

        if (feed->persistent) {
            size = size < PACKET_BYTES ? size : PACKET_BYTES;
            if ((end = memchr(part, '\n', size)))
                size = end + 1 - part;
            note_header(feed, part, size);
        }
        if ((sent = send(feed->socket[PUMP_END], part, size, MSG_NOSIGNAL)) < 0)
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
static void mute_when_drained(struct feed *feed)
{
    struct pollfd unread = {.fd = feed->socket[READER_END], .events = POLLIN};

    do
        usleep(DRAIN_POLL_US);
    while (poll(&unread, 1, 0) > 0 && !(unread.revents & POLLHUP));
    usleep(DRAIN_POLL_US);
    feed->muted = true;
}

int feed_finish(struct feed *feed, bool complete, struct error *err)
{
    int result;

    if (complete)
        pass_on(feed, feed->length);
    else
        mute_when_drained(feed);
    close(feed->socket[PUMP_END]);
    pthread_join(feed->thread, NULL);
    close(feed->socket[READER_END]);
    result = feed->result < 0 ? error_set(err, "%s", feed->err.text) : 0;
    pthread_mutex_destroy(&feed->mutex);
    free(feed);
    return result;
}
