/* Buffered bytes: from a descriptor, or decoded from another stream. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/error.h"

#define STREAM_BUFFER_SIZE 65536
/* Beyond its first bytes, input may unpack to so many times its size. Logs reach about 100. */
#define STREAM_RATIO_MAX 1000
#define STREAM_RATIO_FROM_BYTES (32 << 20)

struct stream;

/* Gives some bytes, without waiting for more than it needs. Returns 0 at the end, -1 on error. */
typedef ssize_t stream_decode_fn(struct stream *stream, void *to, size_t size, struct error *err);

struct stream {
    stream_decode_fn *decode;
    void *state;
    void (*free_state)(void *state);
    struct stream *below; /* NULL where the bytes are the descriptor's own */
    int fd;
    bool ended;
    uint64_t total_bytes; /* so far */
    size_t at;            /* the unread bytes are buffer[at, end) */
    size_t end;
    unsigned char buffer[STREAM_BUFFER_SIZE];
};

/* The bytes of `fd`, which stays open. NULL when memory runs out. */
struct stream *stream_create(int fd);
void stream_destroy(struct stream *stream);

/* Destroys the streams from *stream down to `kept`, which takes its place. */
void stream_pop(struct stream **stream, struct stream *kept);

/* Replaces *stream by one that decodes it. Takes `state` even on failure; NULL is a failure. */
int stream_push(struct stream **stream, stream_decode_fn *decode, void *state,
                void (*free_state)(void *state), struct error *err);

/* Waits until `count` unread bytes are buffered. Returns 1, 0 if it ends before, or -1. */
int stream_need(struct stream *stream, size_t count, struct error *err);

/* Whether the unread bytes start with `magic`: 1, 0 or -1. Waits only while they still may. */
int stream_starts_with(struct stream *stream, const char *magic, size_t length, struct error *err);

/* True if nothing is buffered and nothing arrives within `wait_ms`. */
bool stream_is_idle(const struct stream *stream, int wait_ms);
