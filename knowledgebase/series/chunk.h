/* The table of sheets. A sheet is all that is known of one kind about one target in one slot of
 * time. For this folder only. */
#pragma once

#include "knowledgebase/db/db.h"
#include "knowledgebase/traffic.h"

/* Stored: do not renumber. */
enum sheet_kind {
    SHEET_JOBS,     /* as job_sheet.h encodes them; the others as block.h does, with two numbers: */
    SHEET_SERVICE,  /* requests, microseconds */
    SHEET_METADATA, /* operations, 0 */
    SHEET_SPACE,    /* free bytes, total bytes */
};

struct sheet {
    enum sheet_kind kind;
    const char *target;
    int64_t slot;
    int64_t first_ms;
    int64_t last_ms;
    bool whole; /* nothing before it is needed to read the next: it has a census, or needs none */
    const uint8_t *data;
    size_t size;
};

int64_t sheet_slot(enum sheet_kind kind, int64_t time_ms);

/* A row of kind, target, slot, first_ms, last_ms, whole, data. */
struct sheet sheet_of(sqlite3_stmt *row);

/* Replaces the sheet at that place. */
int sheet_store(struct kb *kb, const struct sheet *sheet, struct error *err);

/* Adds a part of a sheet to the handle's private table, for extras.h to publish. */
int sheet_stage(struct kb *kb, const struct sheet *sheet, struct error *err);

/* `first` marks the first sheet of a target. */
typedef int sheet_fn(void *arg, const struct sheet *sheet, bool first, struct error *err);

/* Visits, by target and time, the sheets in the filter's range and those beside it that complete
 * the intervals at its ends. */
int sheet_each(struct kb *kb, enum sheet_kind kind, const struct kb_traffic_filter *filter,
               sheet_fn *visit, void *arg, struct error *err);

/* Whether the interval, or the instant, lies in the filter's range at least in part. */
bool sheet_in_range(const struct kb_traffic_filter *filter, int64_t start_ms, int64_t end_ms);

/* Puts the file and the sheet's place in front of a codec's message. Worth -1. */
#define sheet_damaged(kb, sheet, err)                                               \
    error_prefix(err, "%s: cannot read the history of %s at %lld", (kb)->path.text, \
                 (sheet)->target, (long long)((sheet)->first_ms / 1000))
