/* Linux's /proc/diskstats, for storage that is not Lustre: each chosen device is a target. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/target.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/format.h"

#define SECTOR_BYTES 512 /* in this file, whatever the device's own sector size */
#define LINE_BYTES 640
/* Partitions and stacked devices would count the same bytes again. */
#define WHOLE_DISKS "@(sd|vd|xvd|hd|dasd)+([a-z]),nvme+([0-9])n+([0-9]),mmcblk+([0-9])"

/* The columns after the name. Later kernels add more. */
enum {
    READS,
    READS_MERGED,
    SECTORS_READ,
    READING_MS,
    WRITES,
    WRITES_MERGED,
    SECTORS_WRITTEN,
    WRITING_MS,
    IN_FLIGHT,
    BUSY_MS,
    WEIGHTED_MS,
    COLUMNS,
};

struct disk {
    char words[LINE_BYTES];
    const char *host; /* "oss1:", as pdsh and clush print it, or "" */
    const char *device;
    uint64_t counts[COLUMNS];
};

static bool next_count(char **rest, uint64_t *count)
{
    const char *word = strtok_r(NULL, " \t", rest);

    return word && units_parse_count(word, count);
}

static bool parse_disk(struct disk *disk, const char *line)
{
    uint64_t number;
    char *rest, *word;

    if (!TEXT_COPY(disk->words, line) || !(word = strtok_r(disk->words, " \t", &rest)))
        return false;
    disk->host = word[strlen(word) - 1] == ':' ? word : "";
    if (!(*disk->host ? next_count(&rest, &number) : units_parse_count(word, &number)) ||
        !next_count(&rest, &number) || !(disk->device = strtok_r(NULL, " \t", &rest)) ||
        units_parse_count(disk->device, &number))
        return false;
    for (int i = 0; i < COLUMNS; i++)
        if (!next_count(&rest, &disk->counts[i]))
            return false;
    return true;
}

static bool is_chosen(const char *device, const char *devices)
{
    char patterns[1024], *rest;

    TEXT_COPY(patterns, devices && *devices ? devices : WHOLE_DISKS);
    for (char *one = strtok_r(patterns, ", ", &rest); one; one = strtok_r(NULL, ", ", &rest))
        if (fnmatch(one + (strncmp(one, "/dev/", 5) ? 0 : 5), device, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static int deliver(struct reading *reading, const struct disk *disk, int64_t time_ms,
                   struct error *err)
{
    const char *filesystem = reading->options->filesystem ? reading->options->filesystem : "";
    struct target_name target;
    struct counter_sample sample = {
        .target = target.name,
        .time_ms = time_ms,
        .read_bytes = disk->counts[SECTORS_READ] * SECTOR_BYTES,
        .write_bytes = disk->counts[SECTORS_WRITTEN] * SECTOR_BYTES,
    };
    struct counter_sample service = {
        .kind = COUNTER_SERVICE,
        .target = target.name,
        .time_ms = time_ms,
        .requests = disk->counts[READS] + disk->counts[WRITES],
        .service_us = (disk->counts[READING_MS] + disk->counts[WRITING_MS]) * 1000,
    };
    char name[2 * LINE_BYTES];

    snprintf(name, sizeof name, "%s%s%s%s", filesystem, *filesystem ? "/" : "", disk->host,
             disk->device);
    if (!target_parse(&target, name))
        return error_set(err, "'%s' cannot be a target's name", name);
    if (time_ms == 0)
        return error_set(err, "these counters have no time: record them with "
                              "'date +%%s.%%N; cat /proc/diskstats'");
    return reading_sample(reading, &sample, err) < 0 ? -1 : reading_sample(reading, &service, err);
}

static int read_diskstats(struct reading *reading, struct error *err)
{
    const struct reader_options *options = reading->options;
    struct lines *lines = &reading->lines;
    int64_t date_ms = reading->date_ms;
    struct timestamp date;
    struct disk disk;
    int more;

    while ((more = reading_next_line(reading, err)) > 0) {
        if (!lines->terminated) {
            reading_skip(reading, READING_CUT_LINE);
        } else if (parse_disk(&disk, lines->text)) {
            bool live = !date_ms && options->collector_ms;

            if (is_chosen(disk.device, options->devices) &&
                deliver(reading, &disk,
                        live ? options->collector_ms(options->collector_arg) : date_ms, err) < 0)
                return -1;
        } else if (timestamp_parse(&reading->times, lines->text, &date, NULL) == 0) {
            date_ms = date.ms[date.ms[0] <= date_ms];
        } else if (*lines->text) {
            error_format(err, "neither a line of /proc/diskstats nor a time");
            if (reading_bad_line(reading, err) < 0)
                return -1;
        }
    }
    return more;
}

static bool detect_diskstats(const struct reading *reading, const char *line)
{
    struct disk disk;

    (void)reading;
    return parse_disk(&disk, line);
}

const struct format format_diskstats = {
    .name = "diskstats",
    .looks_for = "whole disks, such as sda and nvme0n1",
    .detect = detect_diskstats,
    .read = read_diskstats,
};
