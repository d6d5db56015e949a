/* Darshan's binary logs, through darshan-parser. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/subprocess.h"
#include "readers/format.h"
#include "readers/reader.h"
#include "statefiles/files.h"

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

static int read_text(struct reading *reading, const char *text, struct error *err)
{
    int fd = memfd_create("darshan", MFD_CLOEXEC);
    int status;

    if (fd < 0 || files_write_all(fd, text, strlen(text)) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        status = error_errno(err, "cannot hold darshan-parser's output");
    else
        status = reader_read_fd(fd, "darshan-parser's output", reading->options, reading->sink,
                                reading->report, err);
    if (fd >= 0)
        close(fd);
    return status;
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

static int read_log(struct reading *reading, struct error *err)
{
    char path[PATH_MAX], *text;
    int status;

    if (!reading->path || reading->lines.stream->below)
        return error_set(
            err, "a binary Darshan log must be a plain file; or pipe in darshan-parser's output");
    snprintf(path, sizeof path, "%s%s", *reading->path == '/' ? "" : "./", reading->path);
    if (!(text = run_parser(path, err)))
        return -1;
    status = read_text(reading, text, err);
    free(text);
    return status;
}

const struct format format_darshan_binary = {
    .name = "Darshan log", .sniff = sniff, .read = read_log};
