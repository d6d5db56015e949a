/* The typical job among the last few of a group. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A few are enough to outvote an odd run, and more would be slow to follow a change. */
#define IO_SUMMARY_RUNS 7

struct io_summary {
    float node_bytes_per_s; /* on each node */
    float node_ops_per_s;   /* metadata operations, on each node; NAN if unknown */
    float runtime_s;
    float read_share;
    uint32_t last_end_s;
    uint8_t runs;       /* that it was taken from */
    uint8_t filesystem; /* see io_history_filesystem */
};

struct io_run {
    struct io_summary io;
    float weight;
};

/* Adds a run to the `count` in `runs`, which has room for min(count + 1, IO_SUMMARY_RUNS), and
 * summarises them. The result's `runs` is their new count. With `mixed` they may be of different
 * programs. */
struct io_summary io_summary_add(struct io_run *runs, size_t count, struct io_summary run,
                                 bool mixed);
