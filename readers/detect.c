/* Finds an input's format from its first bytes or lines. */
#include "readers/detect.h"

#include <string.h>

#include "common/array.h"
#include "readers/io/decode.h"
#include "readers/non_data.h"

#define TITLE_LINES_MAX 100

static const struct format *const formats[] = {
    &format_darshan, &format_darshan_binary, &format_lmt,       &format_sacct_json,
    &format_jobcomp, &format_exposition,     &format_influx,    &format_lctl,
    &format_swf,     &format_diskstats,      &format_probe_csv, &format_traffic_csv,
    &format_sacct,
};

static const struct format *format_starting_at(const struct reading *reading, const char *line)
{
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no format is NULL */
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
    reading_warn(reading, "%s is empty", reading->member ? reading->member : "the input");
    return 0;
}

/* A collector that wrote one empty dump must not fail the import of its others. */
static const struct format format_empty = {.name = "empty", .read = read_nothing};

/* Text that was pasted into a mail or a ticket may be indented as a whole. */
static const struct format *format_of_line(struct reading *reading)
{
    struct lines *lines = &reading->lines;
    size_t indent = strspn(lines->text, " \t");
    const struct format *format = format_starting_at(reading, lines->text);

    if (!format && indent > 0 && (format = format_starting_at(reading, lines->text + indent)))
        lines_unindent(lines, indent);
    return format;
}

static int detect_text(struct reading *reading, const struct format **format, struct error *err)
{
    struct lines *lines = &reading->lines;
    size_t first_line = 0;
    int more = 0;

    for (int titles = 0; titles <= TITLE_LINES_MAX && (more = lines_next(lines, err)) > 0;) {
        /* Several formats start with what looks like a comment. */
        const struct format *found =
            non_data_kind(lines->text) == NON_DATA_COMMENT ? format_of_line(reading) : NULL;

        if (!found && (more = reading_pass_non_data(reading, lines->text, err)) < 0)
            return -1;
        if (!found && (more || take_date(reading, lines->text + strspn(lines->text, " \t"))))
            continue;
        if (found || (found = format_of_line(reading)) || reading->options->columns) {
            *format = found;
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
    if (!first_line) /* nothing but comments is no empty dump */
        first_line = reading->skips[0].first_line;
    reading->error_line = first_line ? first_line : READING_NO_LINE;
    if (lines->number == 0 && format_lctl.detect(reading, "")) {
        *format = &format_lctl;
        return 0;
    }
    *format = first_line ? NULL : &format_empty;
    return !first_line && reading->options->collector_ms ? error_set(err, "the input is empty") : 0;
}

int detect_format(struct reading *reading, const struct format **format, struct error *err)
{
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
