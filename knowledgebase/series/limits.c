/* Bounds a target's traffic from its blocks' summaries, without decompressing them. */
#include <math.h>
#include <stdlib.h>

#include "knowledgebase/series/series.h"
#include "knowledgebase/traffic.h"

struct limit_sums {
    struct traffic_limit limit;
    struct sample last; /* time_ms is -1 before the first block */
};

/* The interval between two blocks is in neither's summary. Blocks that interleave, until they
 * are compacted, have intervals that no summary knows. */
static void add_block(struct limit_sums *sums, const struct block_summary *block)
{
    struct traffic_limit *limit = &sums->limit;
    int64_t between_ms = block->first.time_ms - sums->last.time_ms;

    if (between_ms <= 0 || block->bytes == UINT64_MAX || block->peak_bytes_per_s == UINT64_MAX) {
        *limit = (struct traffic_limit){INFINITY, INFINITY};
    } else if (sums->last.time_ms >= 0) {
        double rate = samples_rate(&sums->last, &block->first);

        limit->bytes += rate * (double)between_ms / 1000;
        limit->peak_bytes_per_s = fmax(limit->peak_bytes_per_s, rate);
    }
    limit->bytes += (double)block->bytes;
    limit->peak_bytes_per_s = fmax(limit->peak_bytes_per_s, (double)block->peak_bytes_per_s);
    sums->last = block->last;
}

static int add_hour(struct kb *kb, int64_t hour, int64_t target, struct limit_sums *sums,
                    struct error *err)
{
    sqlite3_stmt *row = db_query(kb, err,
                                 "SELECT id, data FROM block WHERE hour = ? AND target = ?"
                                 " AND " BLOCK_IS_PUBLISHED " ORDER BY first_ms",
                                 "ii", hour, target);
    struct block_summary block;
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        const uint8_t *data = sqlite3_column_blob(row, 1);

        if (block_summarize(data, (size_t)sqlite3_column_bytes(row, 1), &block, err) < 0) {
            status = store_damaged(kb, sqlite3_column_int64(row, 0), err);
            break;
        }
        add_block(sums, &block);
    }
    sqlite3_reset(row);
    return status;
}

/* A known interval reaches at most max_gap beyond the range. */
static int limit_target(struct kb *kb, const struct stored_target *target, int64_t from_ms,
                        int64_t to_ms, struct traffic_limit *limit, struct error *err)
{
    int64_t gap_ms = kb->max_gap_ms;
    int64_t first_ms = from_ms > target->first_ms + gap_ms ? from_ms - gap_ms : target->first_ms;
    int64_t last_ms = to_ms < target->last_ms - gap_ms ? to_ms + gap_ms : target->last_ms;
    struct limit_sums sums = {.last.time_ms = -1};

    for (int64_t hour = first_ms / HOUR_MS; hour <= last_ms / HOUR_MS; hour++) {
        if (add_hour(kb, hour, target->id, &sums, err) < 0)
            return -1;
    }
    *limit = sums.limit;
    return 0;
}

int kb_traffic_limits(struct kb *kb, const char *filesystem, int64_t from_ms, int64_t to_ms,
                      struct traffic_limit **limits, size_t *count, struct error *err)
{
    struct stored_target *targets;

    *limits = NULL;
    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status = store_targets(kb, filesystem, NULL, &targets, count, err);

    if (status == 0 && !(*limits = calloc(*count + 1, sizeof **limits)))
        status = error_no_memory(err);
    for (size_t i = 0; status == 0 && i < *count; i++)
        status = limit_target(kb, &targets[i], from_ms, to_ms, &(*limits)[i], err);
    kb_view_end(kb);
    free(targets);
    if (status < 0) {
        free(*limits);
        *limits = NULL;
    }
    return status;
}
