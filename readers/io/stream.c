/* Buffered bytes. */
#include "readers/io/stream.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ssize_t read_descriptor(struct stream *stream, void *to, size_t size, struct error *err)
{
    for (;;) {
        ssize_t got = read(stream->fd, to, size);

        if (got >= 0)
            return got;
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return error_errno(err, "cannot read");
    }
}

struct stream *stream_create(int fd)
{
    struct stream *stream = calloc(1, sizeof *stream);

    if (stream) {
        stream->fd = fd;
        stream->decode = read_descriptor;
    }
    return stream;
}

void stream_pop(struct stream **stream, struct stream *kept)
{
    while (*stream != kept) {
        struct stream *top = *stream;

        *stream = top->below;
        if (top->free_state)
            top->free_state(top->state);
        free(top);
    }
}

void stream_destroy(struct stream *stream)
{
    stream_pop(&stream, NULL);
}

int stream_push(struct stream **stream, stream_decode_fn *decode, void *state,
                void (*free_state)(void *state), struct error *err)
{
    struct stream *top;

    if (!state)
        return error_no_memory(err);
    top = stream_create((*stream)->fd);
    if (!top) {
        free_state(state);
        return error_no_memory(err);
    }
    top->decode = decode;
    top->state = state;
    top->free_state = free_state;
    top->below = *stream;
    *stream = top;
    return 0;
}

static int check_ratio(const struct stream *stream, struct error *err)
{
    const struct stream *packed = stream;

    while (packed->below)
        packed = packed->below;
    if (stream->total_bytes <= STREAM_RATIO_FROM_BYTES ||
        stream->total_bytes / STREAM_RATIO_MAX <= packed->total_bytes)
        return 0;
    return error_set(err,
                     "it unpacks to more than the limit of %d times its size; if it is a real "
                     "log, unpack it first",
                     STREAM_RATIO_MAX);
}

int stream_need(struct stream *stream, size_t count, struct error *err)
{
    while (stream->end - stream->at < count) {
        ssize_t got;

        if (stream->ended)
            return 0;
        stream->end -= stream->at;
        memmove(stream->buffer, stream->buffer + stream->at, stream->end);
        stream->at = 0;
        got = stream->decode(stream, stream->buffer + stream->end,
                             sizeof stream->buffer - stream->end, err);
        if (got < 0)
            return -1;
        stream->end += got;
        stream->ended = got == 0;
        stream->total_bytes += got;
        if (check_ratio(stream, err) < 0)
            return -1;
    }
    return 1;
}

int stream_starts_with(struct stream *stream, const char *magic, size_t length, struct error *err)
{
    for (size_t i = 0; i < length; i++) {
        int status = stream_need(stream, i + 1, err);

        if (status <= 0)
            return status;
        if (stream->buffer[stream->at + i] != (unsigned char)magic[i])
            return 0;
    }
    return 1;
}

bool stream_is_idle(const struct stream *stream, int wait_ms)
{
    for (const struct stream *layer = stream; layer; layer = layer->below)
        if (layer->at < layer->end || layer->ended)
            return false;
    return stream && poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, wait_ms) == 0;
}
