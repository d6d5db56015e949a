/* The lines of an OST's stats or an MDT's md_stats, gathered into numbers. */
#pragma once

#include "common/records.h"

/* Start with all zero. A counter that Lustre leaves out is zero. */
struct stats {
    bool of_mdt;
    bool has_time;
    bool has_read;
    bool has_write;
    bool past_bytes; /* Lustre prints read_bytes, write_bytes, then all other counters */
    int counters;    /* lines of them, without read_bytes, which comes first */
    int timed;       /* how many of `read` and `write`, the service times, it has */
    int64_t time_ms; /* these two are the server's, perhaps since boot */
    int64_t cleared_ms;
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t requests; /* of an OST, the timed reads and writes; of an MDT, all operations */
    uint64_t service_us;
};

/* Takes in `line`, which it cuts up. Returns 1; 0 if the line is not `terminated` and may have
 * lost part of the byte counters or operations; or -1. */
int stats_add_line(struct stats *stats, char *line, bool terminated, struct error *err);

/* Reads the seconds in `text`, which follow the word `name` and come before `unit`. */
int stats_parse_time(const char *name, const char *text, const char *unit, int64_t *time_ms,
                     struct error *err);
