/* Gathers the Lustre exporters' metrics, which come one series at a time, into records. */
#pragma once

#include "readers/format.h"
#include "readers/metrics/series.h"

/* Of different times, targets and job ids together. */
#define SCRAPE_MAX_ENTRIES 262144
#define SCRAPE_MAX_TEXT_BYTES (16 << 20)

/* Start with all but `reading` zero. */
struct scrape {
    struct reading *reading;
    struct scrape_entry *entries;
    size_t count, capacity;
    uint32_t *slots; /* a hash table of places in `entries`, from 1 */
    char *texts;
    size_t text_bytes, text_capacity;
    bool full; /* a limit was met */
    bool cut;  /* the input ended early, so a counter that is missing may not be zero */
};

/* Takes whole numbers exactly, and those that Go prints with an exponent. */
bool scrape_parse_value(const char *text, uint64_t *value);

/* Adds one value of a series, as text. */
int scrape_add(struct scrape *scrape, const struct metric_series *series, int64_t time_ms,
               const char *value, struct error *err);

/* Delivers the records in order of time, but for those that `earlier` (or NULL) has too. */
int scrape_deliver(struct scrape *scrape, const struct scrape *earlier, struct error *err);

/* Frees what it holds, and leaves it ready for use. */
void scrape_clear(struct scrape *scrape);
