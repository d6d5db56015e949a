/* Turns the lines of one Lustre parameter into records. */
#include "readers/lustre/lctl_block.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "readers/io/table.h"

#define CUT_SHORT "sample that was cut short|samples that were cut short"

static struct reading *reading_of(const struct block *block)
{
    return block->timing->reading;
}

static int64_t cleared_ms(const struct stats *stats)
{
    return stats->cleared_ms < TIMESTAMP_MIN_MS ? 0 : stats->cleared_ms;
}

/* An error is reported at the block's first line. */
static int add_sample(struct block *block, enum counter_kind kind, uint64_t first, uint64_t second,
                      struct error *err)
{
    struct lustre_record record = {
        LUSTRE_COUNTERS, .target = block->target,
        .counters = {kind, .values = {first, second}, .cleared_ms = cleared_ms(&block->stats)}};

    reading_of(block)->error_line = block->line;
    if (sample_time_add(block->timing, record, block->stats.time_ms, block->date_ms, err) < 0)
        return -1;
    reading_of(block)->error_line = 0;
    return 0;
}

static int deliver_bytes(struct block *block, struct error *err)
{
    const struct stats *stats = &block->stats;

    if (block->bytes_delivered)
        return 0;
    block->bytes_delivered = true;
    return add_sample(block, COUNTER_BYTES, stats->read_bytes, stats->write_bytes, err);
}

/* Lustre leaves out a counter only while it is zero. So a file's last block with fewer than before
 * was cut off, though perhaps at the end of a line, or else has just been cleared. */
static bool lacks_counters(const struct block *block)
{
    const struct reading *reading = reading_of(block);

    return reading->lines.length == 0 && !reading->lines.terminated &&
           !reading->options->collector_ms && block->stats.counters < block->target->counters &&
           (block->stats.of_mdt || !block->stats.past_bytes);
}

static int close_stats(struct block *block, struct error *err)
{
    const struct stats *stats = &block->stats;

    if (!stats->has_time && !stats->has_read && !stats->past_bytes) {
        reading_skip(reading_of(block), "empty block|empty blocks");
        return 0;
    }
    if (lacks_counters(block)) {
        reading_skip(reading_of(block), CUT_SHORT);
        return 0;
    }
    block->target->counters = stats->counters;
    if (stats->of_mdt)
        return add_sample(block, COUNTER_METADATA, stats->requests, stats->service_us, err);
    if (deliver_bytes(block, err) < 0)
        return -1;
    if (stats->timed == 0 || stats->timed != stats->has_read + stats->has_write)
        return 0;
    return add_sample(block, COUNTER_SERVICE, stats->requests, stats->service_us, err);
}

static int add_stats_line(struct block *block, char *text, struct error *err)
{
    struct stats *stats = &block->stats;
    int whole;

    stats->of_mdt = block->kind == BLOCK_MD_STATS;
    whole = stats_add_line(stats, text, reading_of(block)->lines.terminated, err);
    if (whole == 0)
        reading_skip(reading_of(block), CUT_SHORT);
    if (whole <= 0) {
        block_discard(block);
        return whole;
    }
    return stats->has_read && stats->has_write ? deliver_bytes(block, err) : 0;
}

static void drop_entry(struct block *block)
{
    block->in_entry = false;
    block->dropped_entry = true;
}

/* Every entry has every counter, so a `last` one with fewer was cut off; unless they vary, as when
 * grep has removed the idle ones. */
static int close_entry(struct block *block, bool last, struct error *err)
{
    struct job_entry *entry = &block->entry;
    struct lustre_target *target = block->target;

    if (!block->in_entry)
        return 0;
    if (!(target->is_mdt ? entry->counters > 0 : entry->has_write) ||
        (last && !target->counters_vary && entry->counters < target->usual_counters)) {
        reading_skip(reading_of(block), CUT_SHORT);
        drop_entry(block);
        return 0;
    }
    block->in_entry = false;
    target->counters_vary |= !last && entry->counters < target->usual_counters;
    target->usual_counters = entry->counters;
    entry->sample.jobid = entry->id;
    entry->sample.of_mdt = target->is_mdt;
    return sample_time_add_job(block->timing, &block->dump, &entry->sample, err);
}

static int add_job_line(struct block *block, char *text, struct error *err)
{
    int status = 0;

    block->dump.target = block->target;
    block->dump.date_ms = block->date_ms;
    if (job_entry_starts(text)) {
        if (close_entry(block, false, err) < 0)
            return -1;
        block->in_entry = true;
        status = job_entry_open(&block->entry, text, err);
    } else if (!reading_of(block)->lines.terminated && *text && strchr(text, '\0')[-1] != '}' &&
               strcmp(text, "job_stats:") != 0) {
        if (*text == '-' && close_entry(block, true, err) < 0)
            return -1;
        reading_skip(reading_of(block), CUT_SHORT);
        drop_entry(block);
    } else if (block->in_entry) {
        status = job_entry_add_line(&block->entry, text, err);
    }
    if (status < 0)
        drop_entry(block);
    return status;
}

static int close_jobs(struct block *block, struct error *err)
{
    if (close_entry(block, true, err) < 0)
        return -1;
    return block->dump.target
               ? sample_time_end_dump(block->timing, &block->dump, !block->dropped_entry, err)
               : 0;
}

static int add_size(struct block *block, char *text, struct error *err)
{
    bool is_free = block->kind == BLOCK_FREE;
    uint64_t bytes;

    block->kind = BLOCK_NONE;
    if (!reading_of(block)->lines.terminated) {
        reading_skip(reading_of(block), CUT_SHORT);
        return 0;
    }
    if (!lfs_df_kibibytes(table_trim(text), &bytes))
        return error_set(err, "the space of %s, '%.60s', is not a number of KiB",
                         block->target->name, text);
    return (is_free ? sample_time_set_free : sample_time_set_total)(block->timing, block->target,
                                                                    bytes, block->date_ms, err);
}

static int add_df_row(struct block *block, char *text, struct error *err)
{
    struct lustre_target *target;
    struct lfs_df_row row;
    bool whole = reading_of(block)->lines.terminated || strchr(text, '[');
    int found = lfs_df_parse(&block->header, text, &row, err);

    if (found != 0 && !whole) {
        reading_skip(reading_of(block), CUT_SHORT);
        return 0;
    }
    if (found <= 0)
        return found;
    if (block->header.base)
        reading_warn(reading_of(block),
                     "lfs df -h and -H look alike, so its sizes may be a tenth off, though not how "
                     "full the OSTs are; run it with neither");
    target = sample_time_target(block->timing, row.target.name, err);
    if (!target ||
        sample_time_set_total(block->timing, target, row.total_bytes, block->date_ms, err) < 0)
        return -1;
    return sample_time_set_free(block->timing, target, row.free_bytes, block->date_ms, err);
}

static int add_member(struct block *block, char *text, struct error *err)
{
    struct lustre_target *target;
    struct target_name name;

    text = table_trim(text);
    if (!reading_of(block)->lines.terminated && *text && !strstr(text, "_UUID")) {
        reading_skip(reading_of(block), CUT_SHORT);
        block_discard(block);
        return 0;
    }
    if (!target_parse(&name, text) || name.index < 0)
        return 0;
    if (block->member_count == NAMES_TARGETS_MAX)
        return error_set(err, "more than the limit of %d targets in a pool", NAMES_TARGETS_MAX);
    target = sample_time_target(block->timing, name.name, err);
    if (!target)
        return -1;
    if (ARRAY_RESERVE(block->members, block->member_capacity, block->member_count + 1) < 0)
        return error_no_memory(err);
    block->members[block->member_count++] = target->name;
    return 0;
}

int block_add_line(struct block *block, char *text, struct error *err)
{
    switch (block->kind) {
    case BLOCK_STATS:
    case BLOCK_MD_STATS:
        return add_stats_line(block, text, err);
    case BLOCK_JOB_STATS:
        return add_job_line(block, text, err);
    case BLOCK_FREE:
    case BLOCK_TOTAL:
        return add_size(block, text, err);
    case BLOCK_POOL:
        return add_member(block, text, err);
    case BLOCK_DF:
        return add_df_row(block, text, err);
    default:
        return 0;
    }
}

/* A server may take seconds over its job_stats, and an entry that is missed would seem new later.
 */
bool block_ends_at_pause(const struct block *block)
{
    if (block->kind == BLOCK_STATS)
        return block->stats.past_bytes;
    return (block->stats.past_bytes || block->member_count > 0) &&
           reading_of(block)->options->collector_ms;
}

int block_close(struct block *block, struct error *err)
{
    struct pool_record pool = {block->filesystem, block->pool, block->members, block->member_count};
    int status = 0;

    if (block->kind == BLOCK_STATS || block->kind == BLOCK_MD_STATS)
        status = close_stats(block, err);
    else if (block->kind == BLOCK_JOB_STATS)
        status = close_jobs(block, err);
    else if (block->kind == BLOCK_POOL)
        status = reading_pool(reading_of(block), &pool, err);
    block_discard(block);
    return status;
}

void block_discard(struct block *block)
{
    lustre_records_clear(&block->dump.waiting);
    free(block->members);
    *block = (struct block){.kind = BLOCK_NONE};
}
