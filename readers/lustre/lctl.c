/* The output of lctl get_param, lctl pool_list and lfs df, also through pdsh or clush, or one of
 * Lustre's files as it is. This finds whose each line is; lctl_block.c reads it. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/lustre/lctl_block.h"

#define HOSTS_MAX 4096
#define HOST_NAME_SIZE 256
#define IDLE_MS 100
#define DIGITS "0123456789"
#define POOL_TITLE "Pool: "
#define LOOKS_FOR                                                                              \
    "the output of lctl get_param 'obdfilter.*.stats', of job_stats, md_stats, kbytesfree or " \
    "pools, "                                                                                  \
    "and the space in lfs df"

/* What one host is printing. pdsh mixes the lines of several. */
struct host {
    bool names_parameters;
    char parameter[128]; /* of several lines, whose name lctl get_param -H repeats on each */
    size_t dates;        /* lctl's, when that was opened */
    struct block block;
};

struct lctl {
    struct reading *reading;
    struct sample_time timing;
    struct names hosts;
    struct host local; /* lines without a prefix */
    unsigned opened;   /* a bit for each kind of block */
    size_t dates;      /* so many lines of them had no prefix */
    int64_t date_ms;   /* of the last line that `date +%s` put between dumps */
};

/* DEVICE.TARGET.FILE. The device may go on, as in osd-zfs. */
static const struct parameter {
    const char *device;
    const char *file;
    enum block_kind kind;
} parameters[] = {
    {"obdfilter", "stats", BLOCK_STATS}, {"obdfilter", "job_stats", BLOCK_JOB_STATS},
    {"mdt", "md_stats", BLOCK_MD_STATS}, {"mdt", "job_stats", BLOCK_JOB_STATS},
    {"", "kbytesfree", BLOCK_FREE},      {"", "kbytestotal", BLOCK_TOTAL},
};

static bool starts_with(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0;
}

/* The first line of lctl pool_list FS.POOL. */
static bool is_pool_title(const char *line)
{
    return starts_with(line, POOL_TITLE) && strchr(line, '.') &&
           !strpbrk(line + strlen(POOL_TITLE), " =");
}

/* The length of a leading "oss1: ", or 0. clush may fold hosts: "oss[1-2,5]: ". */
static size_t prefix_length(const char *line)
{
    size_t length = 0;

    while (isalnum((unsigned char)line[length]) ||
           (line[length] > ' ' && strchr(".-_@[],", line[length])))
        length++;
    if (length == 0 || length >= HOST_NAME_SIZE || line[length] != ':' || line[length + 1] != ' ' ||
        is_pool_title(line) || starts_with(line, "job_stats:"))
        return 0;
    return length + 2;
}

/* The length of the name in "name=value", or 0. */
static size_t parameter_length(const char *line)
{
    size_t length = isalpha((unsigned char)*line) ? strcspn(line, "= \t") : 0;

    return line[length] == '=' ? length : 0;
}

/* That of stats; the one in job_stats has a colon. */
static bool is_snapshot(const char *line)
{
    return starts_with(line, "snapshot_time") && isblank((unsigned char)line[13]) &&
           !strchr(line, ':');
}

/* The output of `date +%s` or `date +%s.%N`, perhaps behind the BEGIN of NERSC's lfs df logs. */
static const char *date_in(const char *line)
{
    if (starts_with(line, "BEGIN "))
        line += strlen("BEGIN ");
    return isdigit((unsigned char)*line) && strspn(line, DIGITS) == 10 &&
                   !line[strspn(line, DIGITS ".")]
               ? line
               : NULL;
}

/* Whether the line starts something that has no parameter's name in front. */
static bool is_title(const char *text)
{
    return is_snapshot(text) || starts_with(text, "job_stats:") || is_pool_title(text) ||
           (*text == 'U' && lfs_df_parse_header(text, &(struct lfs_df_header){0}));
}

/* Cuts the last part off `path`, and returns it. */
static const char *cut_last(char *path)
{
    char *slash = strrchr(path, '/');

    if (!slash)
        return path;
    *slash = '\0';
    return slash + 1;
}

static void own_path(const struct reading *reading, char path[PATH_MAX])
{
    if (!reading->path || !realpath(reading->path, path))
        snprintf(path, PATH_MAX, "/%s", reading->member ? reading->member : "");
}

/* From Lustre 2.17 the file has no first line of its own, so without jobs it is empty. */
static bool is_job_stats_file(const struct reading *reading)
{
    struct target_name target;
    char path[PATH_MAX];
    const char *folder;

    own_path(reading, path);
    if (strcmp(cut_last(path), "job_stats") != 0)
        return false;
    folder = cut_last(path);
    return target_parse_mdt(&target, folder) ||
           (target_parse(&target, folder) && target.index >= 0);
}

static bool is_start(const struct reading *reading, const char *line)
{
    const char *text = line + prefix_length(line);

    if (reading->headerless)
        return false;
    if (!*line)
        return is_job_stats_file(reading);
    /* A dump of all parameters starts with memused, whose name has no dot. */
    return memchr(text, '.', parameter_length(text)) || starts_with(text, "memused=") ||
           is_title(text) || job_entry_starts(text) || date_in(text);
}

static void open_block(struct lctl *lctl, struct block *block, enum block_kind kind)
{
    block->kind = kind;
    block->timing = &lctl->timing;
    block->line = lctl->reading->lines.number;
    block->date_ms = lctl->date_ms;
    lctl->opened |= 1U << kind;
}

static int open_target(struct lctl *lctl, struct block *block, enum block_kind kind,
                       const struct target_name *target, struct error *err)
{
    block->target = sample_time_target(&lctl->timing, target->name, err);
    if (!block->target)
        return -1;
    open_block(lctl, block, kind);
    return 0;
}

static int open_pool(struct lctl *lctl, struct block *block, const char *filesystem,
                     const char *pool, struct error *err)
{
    if (!*filesystem || !*pool || !TEXT_COPY(block->filesystem, filesystem) ||
        !TEXT_COPY(block->pool, pool))
        return error_set(err, "'%.60s.%.60s' is not a pool's name", filesystem, pool);
    open_block(lctl, block, BLOCK_POOL);
    return 0;
}

/* Ends `name` where `mark` first stands in it. */
static bool cut_at(char *name, const char *mark)
{
    char *found = strstr(name, mark);

    if (found)
        *found = '\0';
    return found != NULL;
}

static enum block_kind kind_of(const char *device, const char *file)
{
    for (size_t i = 0; i < ARRAY_LENGTH(parameters); i++)
        if (strcmp(file, parameters[i].file) == 0 &&
            (!*parameters[i].device || strcmp(device, parameters[i].device) == 0))
            return parameters[i].kind;
    return BLOCK_NONE;
}

/* Per-client statistics, obdfilter.TARGET.exports.NID.stats, are no target's own. */
static int open_parameter(struct lctl *lctl, struct block *block, char *name, struct error *err)
{
    const char *device = strsep(&name, ".");
    char *owner = strsep(&name, ".");
    enum block_kind kind = name ? kind_of(device, name) : BLOCK_NONE;
    struct target_name target;

    /* lod.FS-MDT0000-mdtlov.pools.POOL on an MDS, lov.FS-clilov-ADDRESS.pools.POOL on a client. */
    if (name && starts_with(name, "pools.") && (cut_at(owner, "-MDT") || cut_at(owner, "-clilov")))
        return open_pool(lctl, block, owner, name + strlen("pools."), err);
    if (kind == BLOCK_FREE || kind == BLOCK_TOTAL) {
        cut_at(owner, "-osc-"); /* a client's view of the OST */
        if (target_parse(&target, owner) && target.index >= 0)
            return open_target(lctl, block, kind, &target, err);
    } else if (kind != BLOCK_NONE) {
        if (!(strcmp(device, "mdt") == 0 ? target_parse_mdt : target_parse)(&target, owner))
            return error_set(err, "'%.80s' is not a target's name", owner);
        return open_target(lctl, block, kind, &target, err);
    }
    reading_skip(lctl->reading, "other parameter|other parameters");
    reading_found(lctl->reading, device);
    return 0;
}

/* A file that was copied from obdfilter/TARGET/ or mdt/TARGET/ is named by its folder. */
static int open_bare(struct lctl *lctl, struct block *block, enum block_kind kind,
                     struct error *err)
{
    struct target_name target;
    char path[PATH_MAX];
    const char *folder;

    own_path(lctl->reading, path);
    cut_last(path);
    folder = cut_last(path);
    if (target_parse_mdt(&target, folder))
        kind = kind == BLOCK_STATS ? BLOCK_MD_STATS : kind;
    else if (!target_parse(&target, folder) || target.index < 0)
        return error_set(err, "these stats name no OST: run lctl get_param without -n, or keep "
                              "the file in a folder named like scratch-OST001f");
    if (starts_with(cut_last(path), "osd-"))
        return error_set(
            err, "these are the disk layer's stats: the OST's traffic is in obdfilter/%s/stats",
            target.name);
    return open_target(lctl, block, kind, &target, err);
}

static int read_title(struct lctl *lctl, struct host *host, char *text, struct error *err)
{
    struct block *block = &host->block;
    struct lfs_df_header header;
    bool is_df = lfs_df_parse_header(text, &header);
    bool is_stats = is_snapshot(text);

    if (!is_df && !is_pool_title(text) && host->names_parameters) {
        if (!is_stats || !block->stats.has_time)
            return block_add_line(block, text, err);
        error_format(err, "a second snapshot_time follows the name of %s", block->target->name);
        block_discard(block);
        return -1;
    }
    if (block_close(block, err) < 0)
        return -1;
    if (is_df) {
        open_block(lctl, block, BLOCK_DF);
        block->header = header;
        if (!lfs_df_has_space(&header)) {
            reading_skip(lctl->reading, "table of inodes|tables of inodes");
            reading_found(lctl->reading,
                          header.total || header.used ? "lfs df --output" : "lfs df -i");
            block_discard(block);
        }
    } else if (is_pool_title(text)) {
        char *pool = text + strlen(POOL_TITLE);
        const char *filesystem = strsep(&pool, ".");

        return open_pool(lctl, block, filesystem, pool, err);
    } else if (open_bare(lctl, block, is_stats ? BLOCK_STATS : BLOCK_JOB_STATS, err) < 0) {
        return -1;
    }
    return block_add_line(block, text, err);
}

/* Whether `value` is a later line of the host's parameter, and not the first of its next dump. */
static bool is_repeated_name(const struct lctl *lctl, const struct host *host, const char *name,
                             const char *value)
{
    const struct block *block = &host->block;

    if ((!*value && lctl->reading->lines.terminated) || strcmp(name, host->parameter) != 0 ||
        is_title(value))
        return false;
    if (block->member_count > 0 && starts_with(value, block->members[0]))
        return false;
    return host->dates == lctl->dates;
}

static int read_parameter(struct lctl *lctl, struct host *host, char *text, struct error *err)
{
    struct block *block = &host->block;
    char *value = text;
    char *name = strsep(&value, "=");

    if (is_repeated_name(lctl, host, name, value))
        return block_add_line(block, value, err);
    host->names_parameters = true;
    host->dates = lctl->dates;
    TEXT_COPY(host->parameter, name);
    if ((block_close(block, err) < 0 && reading_bad_line(lctl->reading, err) < 0) ||
        open_parameter(lctl, block, name, err) < 0)
        return -1;
    if (block->kind == BLOCK_FREE || block->kind == BLOCK_TOTAL)
        *host->parameter = '\0';
    /* A value of one line follows its name directly. */
    return block_add_line(block, value, err);
}

/* Lustre 2.17 starts job_stats with their first entry. */
static bool opens_bare_entries(const struct lctl *lctl, const char *text)
{
    const struct host *host = &lctl->local;

    return !host->names_parameters && job_entry_starts(text) &&
           (host->block.kind != BLOCK_JOB_STATS || host->block.date_ms != lctl->date_ms);
}

static int route_line(struct lctl *lctl, char *line, struct error *err)
{
    char *text = line + prefix_length(line);
    bool is_parameter = parameter_length(text) > 0;
    bool opens = is_parameter || is_title(text) || (text == line && opens_bare_entries(lctl, text));
    struct host *host = &lctl->local;
    struct timestamp date;

    if (text > line) {
        text[-1] = '\0';
        host = opens ? names_find(&lctl->hosts, line, err) : names_peek(&lctl->hosts, line);
    }
    if (date_in(text) && timestamp_parse(&lctl->reading->times, date_in(text), &date, NULL) == 0) {
        lctl->date_ms = date.ms[0];
        lctl->dates += text == line;
        if (host)
            *host->parameter = '\0';
        return 0;
    }
    if (!host)
        return opens ? -1 : 0;
    if (!opens)
        return block_add_line(&host->block, text, err);
    return (is_parameter ? read_parameter : read_title)(lctl, host, text, err);
}

/* Nearly every line is a counter of job_stats, which opens nothing. */
static int read_line(struct lctl *lctl, char *line, struct error *err)
{
    bool is_counter = *line == ' ' && line[lctl->reading->lines.length - 1] == '}';

    return is_counter && !job_entry_starts(line) ? block_add_line(&lctl->local.block, line, err)
                                                 : route_line(lctl, line, err);
}

static struct block *block_at(struct lctl *lctl, size_t place)
{
    struct host *host = place < lctl->hosts.count ? names_at(&lctl->hosts, place) : &lctl->local;

    return &host->block;
}

static int close_blocks(struct lctl *lctl, bool paused, struct error *err)
{
    for (size_t i = 0; i <= lctl->hosts.count; i++) {
        struct block *block = block_at(lctl, i);

        if ((!paused || block_ends_at_pause(block)) && block_close(block, err) < 0 &&
            reading_bad_line(lctl->reading, err) < 0)
            return -1;
    }
    return 0;
}

static int read_empty_file(struct lctl *lctl, struct error *err)
{
    char title[] = "job_stats:";

    if (lctl->reading->written_ms >= TIMESTAMP_MIN_MS)
        lctl->date_ms = lctl->reading->written_ms;
    return read_title(lctl, &lctl->local, title, err);
}

static int read_lines(struct lctl *lctl, struct error *err)
{
    struct reading *reading = lctl->reading;
    int more;

    while ((more = reading_next_line(reading, err)) > 0) {
        if (read_line(lctl, reading->lines.text, err) < 0 && reading_bad_line(reading, err) < 0)
            return -1;
        if (stream_is_idle(reading->lines.stream, IDLE_MS) && close_blocks(lctl, true, err) < 0)
            return -1;
    }
    if (more < 0 || (reading->lines.number == 0 && read_empty_file(lctl, err) < 0) ||
        close_blocks(lctl, false, err) < 0)
        return -1;
    reading->error_line = READING_NO_LINE;
    if (lctl->opened == 0)
        return error_set(err, "no OST's counters here: found %s; looked for " LOOKS_FOR,
                         *reading->found ? reading->found : "no parameter");
    if (!reading->member && (lctl->opened == 1U << BLOCK_DF || lctl->opened == 1U << BLOCK_POOL))
        reading->report->format = lctl->opened == 1U << BLOCK_DF ? "lfs df" : "lctl pools";
    return sample_time_finish(&lctl->timing, err);
}

static int read_lctl(struct reading *reading, struct error *err)
{
    struct lctl lctl = {
        .reading = reading,
        .date_ms = reading->date_ms,
        .timing = sample_time_start(reading),
        .hosts = {"hosts", HOSTS_MAX, .item_size = sizeof(struct host)},
    };
    int status = read_lines(&lctl, err);

    for (size_t i = 0; i <= lctl.hosts.count; i++)
        block_discard(block_at(&lctl, i));
    names_release(&lctl.hosts);
    sample_time_release(&lctl.timing);
    return status;
}

const struct format format_lctl = {
    .name = "lctl stats",
    .looks_for = LOOKS_FOR,
    .detect = is_start,
    .read = read_lctl,
};
