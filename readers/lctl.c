/* The output of lctl get_param obdfilter.*.stats, also through pdsh or clush, or the bare file. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/target.h"
#include "common/text.h"
#include "readers/format.h"
#include "readers/stats.h"
#include "readers/uptime.h"

#define HOSTS_MAX 4096
#define HOST_NAME_SIZE 256
#define IDLE_MS 100
#define DIGITS "0123456789"

/* The stats that one host is printing. pdsh mixes the lines of several. */
struct block {
    char host[HOST_NAME_SIZE];
    bool in_parameter; /* a line has named the parameter */
    bool is_stats;
    bool is_open;
    int64_t date_ms;
    struct target_name target;
    size_t line;
    struct stats stats;
};

struct lctl {
    struct reading *reading;
    struct block *blocks;
    size_t count;
    size_t capacity;
    size_t last;
    size_t opened;
    struct uptimes uptimes;
    int64_t date_ms; /* of the last line that `date +%s` put between dumps */
};

/* The length of the name in a leading "oss1: ", or 0. */
static size_t host_length(const char *line)
{
    size_t length = 0;

    while (isalnum((unsigned char)line[length]) || (line[length] && strchr(".-_@", line[length])))
        length++;
    return length < HOST_NAME_SIZE && line[length] == ':' && line[length + 1] == ' ' ? length : 0;
}

static size_t prefix_length(const char *line)
{
    size_t host = host_length(line);

    return host ? host + 2 : 0;
}

/* The length of the name in "name=value", or 0. */
static size_t parameter_length(const char *line)
{
    size_t length = strcspn(line, "= \t");

    return line[length] == '=' && isalpha((unsigned char)*line) ? length : 0;
}

static bool is_snapshot(const char *line)
{
    return strncmp(line, "snapshot_time", 13) == 0 && isblank((unsigned char)line[13]);
}

/* The output of `date +%s` or `date +%s.%N`. */
static bool is_date(const char *line)
{
    return strspn(line, DIGITS) == 10 && !line[strspn(line, DIGITS ".")];
}

static bool is_start(const struct reading *reading, const char *line)
{
    const char *text = line + prefix_length(line);

    if (reading->headerless)
        return false;
    /* A dump of all parameters starts with memused, whose name has no dot. */
    return memchr(text, '.', parameter_length(text)) || strncmp(text, "memused=", 8) == 0 ||
           is_snapshot(text) || is_date(text);
}

/* Lustre 2.15.0 and 2.15.1 count from boot: the collector's clock must place their samples. */
static int place_sample(struct lctl *lctl, struct block *block, struct error *err)
{
    const struct reader_options *options = lctl->reading->options;
    struct counter_sample *sample = &block->stats.sample;

    if (sample->cleared_ms < TIMESTAMP_MIN_MS)
        sample->cleared_ms = 0;
    if (sample->time_ms >= TIMESTAMP_MIN_MS)
        return 0;
    if (!options->collector_ms && block->stats.has_time && block->date_ms)
        return uptimes_place(&lctl->uptimes, block->target.name, block->date_ms, &sample->time_ms,
                             err);
    sample->time_ms =
        options->collector_ms ? options->collector_ms(options->collector_arg) : block->date_ms;
    if (sample->time_ms)
        return 0;
    return error_set(
        err, "%s has %s: put a line from `date +%%s` before each dump", block->target.name,
        block->stats.has_time ? "a snapshot_time that counts from boot, as in Lustre 2.15.0 "
                                "and 2.15.1"
                              : "no snapshot_time");
}

static int close_block(struct lctl *lctl, struct block *block, struct error *err)
{
    struct reading *reading = lctl->reading;

    if (!block->is_open)
        return 0;
    block->is_open = false;
    reading->error_line = block->line;
    block->stats.sample.target = block->target.name;
    if (!block->stats.has_time && !block->stats.has_read && !block->stats.past_bytes)
        reading_skip(reading, "empty block|empty blocks");
    else if (place_sample(lctl, block, err) < 0 ||
             reading_sample(reading, &block->stats.sample, err) < 0)
        return -1;
    reading->error_line = 0;
    return 0;
}

static void open_block(struct lctl *lctl, struct block *block)
{
    block->is_open = true;
    block->line = lctl->reading->lines.number;
    block->date_ms = lctl->date_ms;
    block->stats = (struct stats){0};
    lctl->opened++;
}

/* Per-client statistics, obdfilter.TARGET.exports.NID.stats, are no target's own. */
static int start_parameter(struct lctl *lctl, struct block *block, char *name, struct error *err)
{
    char *target = strchr(name, '.');
    char *rest = target ? strchr(target + 1, '.') : NULL;

    if (close_block(lctl, block, err) < 0)
        return -1;
    block->in_parameter = true;
    block->is_stats = rest && strncmp(name, "obdfilter.", 10) == 0 && strcmp(rest, ".stats") == 0;
    if (!block->is_stats) {
        reading_skip(lctl->reading, "other parameter|other parameters");
        return 0;
    }
    *rest = '\0';
    if (!target_parse(&block->target, target + 1))
        return error_set(err, "'%.80s' is not a target's name", target + 1);
    open_block(lctl, block);
    return 0;
}

/* A file that was copied from obdfilter/TARGET/stats is named by its folder. */
static int start_bare(struct lctl *lctl, struct block *block, struct error *err)
{
    const char *given = lctl->reading->path;
    char path[PATH_MAX];
    char *slash = given && realpath(given, path) ? strrchr(path, '/') : NULL;

    if (close_block(lctl, block, err) < 0)
        return -1;
    if (slash) {
        *slash = '\0';
        slash = strrchr(path, '/');
    }
    if (!slash || !target_parse(&block->target, slash + 1) || block->target.index < 0)
        return error_set(err, "these stats name no OST: run lctl get_param without -n, or keep "
                              "the file in a folder named like scratch-OST001f");
    *slash = '\0';
    slash = strrchr(path, '/');
    if (slash && strncmp(slash, "/osd-", 5) == 0)
        return error_set(
            err, "these are the disk layer's stats: the OST's traffic is in obdfilter/%s/stats",
            block->target.name);
    open_block(lctl, block);
    return 0;
}

static int read_stats_line(struct lctl *lctl, struct block *block, char *text, struct error *err)
{
    int whole;

    if (is_snapshot(text)) {
        if (!block->in_parameter && start_bare(lctl, block, err) < 0)
            return -1;
        if (block->stats.has_time)
            return error_set(err, "a second snapshot_time follows the name of %s",
                             block->target.name);
    }
    if (!block->is_open)
        return 0;
    whole = stats_add_line(&block->stats, text, lctl->reading->lines.terminated, err);
    if (whole < 0)
        return -1;
    if (!whole) {
        block->is_open = false;
        reading_skip(lctl->reading, "sample that was cut short|samples that were cut short");
    }
    return block->stats.has_read && block->stats.has_write ? close_block(lctl, block, err) : 0;
}

/* Sets *found to the block of the line's host: a new one if `create`, else perhaps NULL. */
static int find_block(struct lctl *lctl, const char *line, bool create, struct block **found,
                      struct error *err)
{
    size_t length = host_length(line);

    for (size_t i = 0; i < lctl->count; i++) {
        lctl->last = (lctl->last + (i > 0)) % lctl->count;
        *found = &lctl->blocks[lctl->last];
        if (strncmp((*found)->host, line, length) == 0 && !(*found)->host[length])
            return 0;
    }
    *found = NULL;
    if (!create)
        return 0;
    if (lctl->count == HOSTS_MAX)
        return error_set(err, "more than the limit of %d hosts", HOSTS_MAX);
    if (ARRAY_RESERVE(lctl->blocks, lctl->capacity, lctl->count + 1) < 0)
        return error_no_memory(err);
    *found = &lctl->blocks[lctl->count++];
    text_copy((*found)->host, length + 1, line);
    return 0;
}

static int read_line(struct lctl *lctl, char *line, struct error *err)
{
    char *text = line + prefix_length(line);
    size_t name_length = parameter_length(text);
    struct timestamp date;
    struct block *block;

    if (is_date(text) && timestamp_parse(&lctl->reading->times, text, &date, NULL) == 0) {
        lctl->date_ms = date.ms[0];
        return 0;
    }
    if (find_block(lctl, line, name_length || is_snapshot(text), &block, err) < 0)
        return -1;
    if (!block)
        return 0;
    if (name_length) {
        text[name_length] = '\0';
        if (start_parameter(lctl, block, text, err) < 0)
            return -1;
        text += name_length + 1; /* a value of one line follows its name directly */
    }
    if (block->in_parameter && !block->is_stats)
        return 0;
    return read_stats_line(lctl, block, text, err);
}

/* Nothing marks the end of a dump, so a pause ends the blocks that can get no more bytes. */
static int close_blocks(struct lctl *lctl, bool paused, struct error *err)
{
    for (size_t i = 0; i < lctl->count; i++)
        if ((!paused || lctl->blocks[i].stats.past_bytes) &&
            close_block(lctl, &lctl->blocks[i], err) < 0)
            return -1;
    return 0;
}

static int read_lctl(struct reading *reading, struct error *err)
{
    struct lctl lctl = {.reading = reading};
    int status = 0;

    while (status == 0 && (status = lines_next(&reading->lines, err)) > 0) {
        status = read_line(&lctl, reading->lines.text, err);
        if (status == 0 && stream_is_idle(reading->lines.stream, IDLE_MS))
            status = close_blocks(&lctl, true, err);
    }
    if (status == 0)
        status = close_blocks(&lctl, false, err);
    free(lctl.blocks);
    uptimes_release(&lctl.uptimes);
    if (status < 0 || lctl.opened > 0)
        return status;
    reading->error_line = READING_NO_LINE;
    return error_set(err, "no OST's counters here: expected the output of lctl get_param "
                          "'obdfilter.*.stats'");
}

const struct format format_lctl = {
    .name = "lctl stats",
    .detect = is_start,
    .read = read_lctl,
};
