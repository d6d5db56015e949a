/* The lines of one OST's stats file, gathered into a sample. */
#pragma once

#include "readers/records.h"

/* Start with all zero. A counter that Lustre leaves out is zero. */
struct stats {
    bool has_time;
    bool has_read;
    bool has_write;
    bool past_bytes; /* Lustre prints read_bytes, write_bytes, then all other counters */
    struct counter_sample sample; /* its times are the server's, perhaps since boot */
};

/* Takes in `line`, which it cuts up. Returns 1; 0 if the line is not `terminated` and may have
 * lost part of the byte counters; or -1. */
int stats_add_line(struct stats *stats, char *line, bool terminated, struct error *err);
