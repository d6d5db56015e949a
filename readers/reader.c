/* Opens an input, and has its format, or that of each file in a tar, read it. */
#include "readers/reader.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "readers/detect.h"
#include "readers/io/decode.h"

#define UNKNOWN_FORMAT                                                                     \
    "unknown format: expected the header of sacct -P or of a traffic CSV "                 \
    "(time,target,read_bytes,write_bytes), or another format that docs/collect.md lists; " \
    "without a header, name the columns with --columns"

void reading_warn(struct reading *reading, const char *format, ...)
{
    va_list values;

    if (*reading->report->warning)
        return;
    va_start(values, format);
    vsnprintf(reading->report->warning, sizeof reading->report->warning, format, values);
    va_end(values);
}

void reading_found(struct reading *reading, const char *name)
{
    size_t length = strlen(reading->found);

    if (length < sizeof reading->found / 2 && !strstr(reading->found, name))
        text_append(reading->found, sizeof reading->found, "%s%s", length ? ", " : "", name);
}

void reading_skip(struct reading *reading, const char *what)
{
    struct reading_skip *skip = reading->skips;

    while (skip < reading->skips + READING_SKIP_KINDS - 1 && skip->what && skip->what != what)
        skip++;
    if (skip->count++ > 0)
        return;
    skip->what = what;
    if (!reading->member)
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

static int locate_error(const struct reading *reading, const char *name, struct error *err)
{
    size_t line = reading->error_line ? reading->error_line : reading->lines.number;

    if (line == 0 || line == READING_NO_LINE)
        return error_prefix(err, "%s", name);
    return error_prefix(err, "%s:%zu", name, line);
}

/* Returns 1; 0 for a file of no known format; or -1. */
static int read_member(struct reading *tar, const struct tar_member *file, struct error *err)
{
    struct reading member = *tar;
    const struct format *format = NULL;
    int status;

    member.path = NULL;
    member.member = file->name;
    member.written_ms = file->written_ms;
    status = stream_decompress(&member.lines.stream, err);
    if (status == 0)
        status = detect_format(&member, &format, err);
    if (status < 0 && member.lines.refused) { /* not text */
        status = 0;
    } else if (status == 0 && format) {
        status = format->read(&member, err) < 0 ? -1 : 1;
        memcpy(tar->skips, member.skips, sizeof tar->skips);
    }
    lines_release(&member.lines);
    stream_pop(&member.lines.stream, tar->lines.stream);
    return status < 0 ? locate_error(&member, file->name, err) : status;
}

static int read_tar(struct reading *reading, struct error *err)
{
    char unknown[100] = "";
    struct tar_member file;
    bool any = false;
    int status;

    reading->report->format = "tar archive";
    while ((status = stream_next_member(reading->lines.stream, &file, err)) > 0 &&
           (status = read_member(reading, &file, err)) >= 0) {
        any |= status;
        if (status == 0)
            reading_skip(reading, "file of unknown format|files of unknown format");
        if (status == 0 && !*unknown)
            TEXT_COPY(unknown, file.name);
    }
    if (status == 0 && !any && !*unknown)
        reading_warn(reading, "nothing to store: the tar holds no file");
    if (status < 0 || !*unknown)
        return status;
    if (!any)
        return error_set(err, "%s: " UNKNOWN_FORMAT, unknown);
    reading_warn(reading, "its file %s is of no known format", unknown);
    return 0;
}

static int detect_and_read(struct reading *reading, int fd, struct error *err)
{
    struct stream **stream = &reading->lines.stream;
    const struct format *format = NULL;
    int is_tar;

    if (!(*stream = stream_create(fd)))
        return error_no_memory(err);
    if (stream_decompress(stream, err) < 0 || (is_tar = stream_open_tar(stream, err)) < 0)
        return -1;
    if (is_tar)
        return read_tar(reading, err);
    if (detect_format(reading, &format, err) < 0)
        return -1;
    if (!format)
        return error_set(err, UNKNOWN_FORMAT);
    reading->report->format = format->name;
    if (format->read(reading, err) < 0)
        return -1;
    if (format->looks_for && !reading->options->verbatim &&
        reading_record_count(reading) + reading->report->censuses == 0)
        reading_warn(reading, "nothing to store: %s%s%slooked for %s",
                     *reading->found ? "found " : "", reading->found, *reading->found ? "; " : "",
                     format->looks_for);
    return 0;
}

static int64_t written_ms(int fd)
{
    struct stat info;

    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        return (int64_t)info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1000000;
    return (int64_t)(clock_now_s() * 1000);
}

static int read_and_check(struct reading *reading, int fd, struct error *err)
{
    struct increments increments = increments_start();
    struct error falls;
    int status, verdict;

    reading->increments = reading->options->collector_ms ? NULL : &increments;
    status = detect_and_read(reading, fd, err);
    if (status == 0 && (verdict = increments_check(&increments, &falls)) != 0) {
        reading->error_line = READING_NO_LINE;
        reading_warn(reading, "%s", falls.text);
        status = verdict < 0 ? error_set(err, "%s", falls.text) : 0;
    }
    reading->increments = NULL;
    increments_release(&increments);
    return status;
}

static int read_input(struct reading *reading, int fd, const char *name, struct error *err)
{
    static const struct reader_options defaults;
    struct reader_report unwanted;
    int status;

    if (!reading->options)
        reading->options = &defaults;
    if (!reading->report)
        reading->report = &unwanted;
    reading->name = name;
    reading->written_ms = written_ms(fd);
    *reading->report = (struct reader_report){.format = ""};
    reading->times.zone = zone_open(reading->options->timezone, err);
    status = reading->times.zone ? read_and_check(reading, fd, err) : -1;
    describe_skips(reading, reading->report->skipped, sizeof reading->report->skipped);
    reading->report = NULL;
    lines_release(&reading->lines);
    stream_destroy(reading->lines.stream);
    return status == 0 ? 0 : locate_error(reading, name, err);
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
