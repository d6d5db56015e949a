/* Opens an input, finds its format, and keeps count of what that format reads. */
#include "readers/reader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/text.h"
#include "readers/format.h"

#define TITLE_LINES_MAX 100

static const struct format *const formats[] = {
    &format_darshan, &format_darshan_binary, &format_lmt,       &format_sacct_json,
    &format_jobcomp, &format_exposition,     &format_influx,    &format_lctl,
    &format_swf,     &format_diskstats,      &format_probe_csv, &format_traffic_csv,
    &format_sacct,
};

void reading_skip(struct reading *reading, const char *what)
{
    struct reading_skip *skip = reading->skips;

    while (skip < reading->skips + READING_SKIP_KINDS - 1 && skip->what && skip->what != what)
        skip++;
    if (skip->count++ > 0)
        return;
    skip->what = what;
    skip->first_line = reading->error_line ? reading->error_line : reading->lines.number;
}

static void describe_skips(const struct reading *reading, char *text, size_t size)
{
    for (size_t i = 0; i < READING_SKIP_KINDS && reading->skips[i].what; i++) {
        const struct reading_skip *skip = &reading->skips[i];
        const char *bar = strchr(skip->what, '|');
        const char *what = bar && skip->count > 1 ? bar + 1 : skip->what;

        text_append(text, size, "%s%zu %.*s", i ? ", " : "", skip->count, (int)strcspn(what, "|"),
                    what);
        if (skip->first_line && skip->first_line != READING_NO_LINE)
            text_append(text, size, " (%sline %zu)", skip->count > 1 ? "first on " : "",
                        skip->first_line);
    }
}

static const struct format *format_starting_at(const struct reading *reading, const char *line)
{
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        if (formats[i]->detect && formats[i]->detect(reading, line))
            return formats[i];
    return NULL;
}

static int use_columns(struct reading *reading, const struct format **format, struct error *err)
{
    reading->headerless = true;
    *format = format_starting_at(reading, reading->options->columns);
    if (*format)
        return 0;
    reading->error_line = READING_NO_LINE;
    return error_set(err, "--columns names neither sacct's columns nor "
                          "time,target,read_bytes,write_bytes");
}

/* Several formats take their time from a line of `date +%s`, so the line after it tells which. */
static bool take_date(struct reading *reading, const char *line)
{
    struct timestamp date;

    if (reading->options->columns || strspn(line, "0123456789") != 10 ||
        line[strspn(line, "0123456789.")] ||
        timestamp_parse(&reading->times, line, &date, NULL) < 0)
        return false;
    reading->date_ms = date.ms[0];
    return true;
}

static int read_nothing(struct reading *reading, struct error *err)
{
    (void)err;
    TEXT_COPY(reading->report->warning, "the input is empty");
    return 0;
}

/* A collector that wrote one empty dump must not fail the import of its others. */
static const struct format format_empty = {.name = "empty", .read = read_nothing};

static int detect_text(struct reading *reading, const struct format **format, struct error *err)
{
    struct lines *lines = &reading->lines;
    size_t first_line = 0;
    int more = 0;

    for (int titles = 0; titles <= TITLE_LINES_MAX && (more = lines_next(lines, err)) > 0;) {
        if (!lines->text[strspn(lines->text, " \t,;|\"")] || take_date(reading, lines->text))
            continue;
        *format = format_starting_at(reading, lines->text);
        if (*format || reading->options->columns) {
            lines_unread(lines);
            return *format ? 0 : use_columns(reading, format, err);
        }
        if (titles++ == 0)
            first_line = lines->number;
        reading_skip(reading, "line above the header|lines above the header");
    }
    if (more < 0)
        return -1;
    if (reading->options->columns)
        return use_columns(reading, format, err);
    reading->error_line = first_line ? first_line : READING_NO_LINE;
    *format = &format_empty;
    if (!first_line)
        return reading->options->collector_ms ? error_set(err, "the input is empty") : 0;
    return error_set(
        err, "unknown format: expected the header of sacct -P or of a traffic CSV "
             "(time,target,read_bytes,write_bytes), or another format that docs/import.md lists; "
             "without a header, name the columns with --columns");
}

static int detect(struct reading *reading, const struct format **format, struct error *err)
{
    if (stream_decompress(&reading->lines.stream, err) < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        const char *magic = formats[i]->magic;
        int found =
            magic ? stream_starts_with(reading->lines.stream, magic, strlen(magic), err) : 0;

        if (formats[i]->sniff)
            found = formats[i]->sniff(reading->lines.stream, err);
        *format = formats[i];
        if (found)
            return found < 0 ? -1 : 0;
    }
    if (stream_to_utf8(&reading->lines.stream, err) < 0)
        return -1;
    return detect_text(reading, format, err);
}

static int detect_and_read(struct reading *reading, int fd, struct error *err)
{
    const struct format *format = NULL;

    reading->lines.stream = stream_create(fd);
    if (!reading->lines.stream)
        return error_no_memory(err);
    if (detect(reading, &format, err) < 0)
        return -1;
    reading->report->format = format->name;
    return format->read(reading, err);
}

static int64_t written_ms(int fd)
{
    struct stat info;

    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        return (int64_t)info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1000000;
    return (int64_t)(clock_now_s() * 1000);
}

static int read_input(struct reading *reading, int fd, const char *name, struct error *err)
{
    static const struct reader_options defaults;
    struct reader_report unwanted;
    struct zone *zone;
    size_t line;
    int status;

    if (!reading->options)
        reading->options = &defaults;
    if (!reading->report)
        reading->report = &unwanted;
    reading->name = name;
    reading->written_ms = written_ms(fd);
    *reading->report = (struct reader_report){.format = ""};
    reading->times.zone = zone = zone_open(reading->options->timezone, err);
    status = zone ? detect_and_read(reading, fd, err) : -1;
    describe_skips(reading, reading->report->skipped, sizeof reading->report->skipped);
    reading->report = NULL;
    lines_release(&reading->lines);
    stream_destroy(reading->lines.stream);
    zone_close(zone);
    if (status == 0)
        return 0;
    line = reading->error_line ? reading->error_line : reading->lines.number;
    if (line == 0 || line == READING_NO_LINE)
        return error_prefix(err, "%s", name);
    return error_prefix(err, "%s:%zu", name, line);
}

int reader_read_fd(int fd, const char *name, const struct reader_options *options,
                   const struct record_sink *sink, struct reader_report *report, struct error *err)
{
    struct reading reading = {.options = options, .sink = sink, .report = report};

    return read_input(&reading, fd, name, err);
}

int reader_read_memory(const void *bytes, size_t size, const char *name,
                       const struct reader_options *options, const struct record_sink *sink,
                       struct reader_report *report, struct error *err)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    int status;

    if (fd < 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size)
        status = error_errno(err, "cannot hold %s in memory", name);
    else
        status = reader_read_fd(fd, name, options, sink, report, err);
    if (fd >= 0)
        close(fd);
    return status;
}

int reader_read_file(const char *path, const struct reader_options *options,
                     const struct record_sink *sink, struct reader_report *report,
                     struct error *err)
{
    struct reading reading = {.options = options, .sink = sink, .report = report};
    struct stat info;
    int status;
    int fd;

    if (strcmp(path, "-") == 0)
        return read_input(&reading, STDIN_FILENO, "standard input", err);
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "%s: cannot open", path);
    if (fstat(fd, &info) < 0)
        info.st_mode = 0;
    if (S_ISREG(info.st_mode))
        reading.path = path;
    if (S_ISDIR(info.st_mode))
        status = error_set(err, "%s: is a folder; name the files in it", path);
    else
        status = read_input(&reading, fd, path, err);
    close(fd);
    return status;
}
