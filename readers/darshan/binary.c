/* Darshan's binary logs, through darshan-parser. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/subprocess.h"
#include "readers/reader.h"
#include "readers/seekable.h"

#define PARSER_TIMEOUT_S 600

/* A log starts with its version in eight bytes, then the number 6567223 in either byte order. */
static int sniff(struct stream *stream, struct error *err)
{
    static const char little[8] = "75d", big[8] = "\0\0\0\0\0d57";
    int found = stream_starts_with(stream, "3.", 2, err);

    if (found <= 0 || (found = stream_need(stream, 16, err)) <= 0)
        return found;
    return memcmp(stream->buffer + stream->at + 8, little, 8) == 0 ||
           memcmp(stream->buffer + stream->at + 8, big, 8) == 0;
}

/* Newer parsers refuse a log in which Darshan ran out of memory, unless given an option that the
 * older ones do not know. */
static char *run_parser(const char *path, struct error *err)
{
    struct error cause;
    char *text =
        subprocess_output((const char *[]){"darshan-parser", path, NULL}, PARSER_TIMEOUT_S, &cause);

    if (text)
        return text;
    if (errno != ENOENT && strstr(cause.text, "incomplete data"))
        return subprocess_output(
            (const char *[]){"darshan-parser", "--show-incomplete", path, NULL}, PARSER_TIMEOUT_S,
            err);
    error_format(err, "%s",
                 errno == ENOENT ? "a binary Darshan log needs darshan-parser, which is not in PATH"
                                 : cause.text);
    return NULL;
}

static int read_file(struct reading *reading, const char *path, struct error *err)
{
    char *text = run_parser(path, err);
    struct reader_report report = {0};
    int status = text ? reader_read_memory(text, strlen(text), "darshan-parser's output",
                                           reading->options, reading->sink, &report, err)
                      : -1;

    reading->report->jobs += report.jobs;
    reading_warn(reading, "%s", report.warning);
    free(text);
    return status;
}

static int read_log(struct reading *reading, struct error *err)
{
    return seekable_read(reading, read_file, err);
}

const struct format format_darshan_binary = {
    .name = "Darshan log", .sniff = sniff, .read = read_log};
