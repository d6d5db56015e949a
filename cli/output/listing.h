/* Rows on standard output, as a table for people or as CSV or JSON for programs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/error.h"

enum listing_format {
    LISTING_TABLE,
    LISTING_CSV,
    LISTING_JSON,
};

/* What the command line asks of every listing. */
extern struct listing_options {
    bool wide;            /* a table has all its columns, whole */
    const char *sort;     /* a field or header, after + to rise or - to fall; or NULL */
    bool sort_is_unknown; /* set by a listing without that column, which then fails */
} listing_options;

struct listing;

/* `columns` ends with NULL and outlives the listing. A name that starts with '+' is left out of
 * the table, unless it is wide. NULL when memory runs out; every call below accepts that. */
struct listing *listing_create(enum listing_format format, const char *const *columns);

/* A table's order where --sort gives none. CSV and JSON keep the order of the calls. */
void listing_heaviest_first(struct listing *listing, const char *column);
void listing_heaviest_sum_first(struct listing *listing, const char *column, const char *other);

/* Where a table is too wide, this column is left out before those at the right. */
void listing_dispensable(struct listing *listing, const char *column);

/* One call for each column makes a row. NULL or NAN is "no value": "-", empty, or null. A table
 * shows a plain number in the unit that its column's name has (cell_unit_of). */
void listing_text(struct listing *listing, const char *text);
void listing_none(struct listing *listing);
void listing_flag(struct listing *listing, bool flag);
void listing_integer(struct listing *listing, int64_t value);
void listing_count(struct listing *listing, uint64_t value);
void listing_real(struct listing *listing, double value);
void listing_bytes(struct listing *listing, double bytes);
void listing_rate(struct listing *listing, double bytes_per_s);
void listing_seconds(struct listing *listing, double seconds);
void listing_time(struct listing *listing, double epoch_s);

bool listing_is_empty(const struct listing *listing);

/* Prints what remains and frees the listing. Fails if memory ran out along the way. */
int listing_finish(struct listing *listing, struct error *err);

/* Frees the listing without completing its output, after a failure. */
void listing_abandon(struct listing *listing);
