/* Records that wait to be stored, packed with their strings. */
#pragma once

#include "common/records.h"

/* In the order of struct record_sink, whose callbacks say which record each stands for. */
enum queue_kind {
    QUEUE_COUNTERS,
    QUEUE_JOB_COUNTERS,
    QUEUE_CENSUS,
    QUEUE_POOL,
};

/* Zero at first. Free `bytes`. */
struct record_queue {
    char *bytes;
    size_t size, capacity;
    size_t count;
};

/* Adds a copy, or returns -1 and adds nothing when memory runs out. */
int record_queue_add(struct record_queue *queue, enum queue_kind kind, const void *record);

/* Hands the records to `sink`, in order, until one fails. They stay in the queue. */
int record_queue_replay(const struct record_queue *queue, const struct record_sink *sink,
                        struct error *err);
