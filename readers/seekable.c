/* The input as a plain file. */
#include "readers/seekable.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int copy_stream(struct stream *stream, int fd, const char *path, struct error *err)
{
    int more;

    while ((more = stream_need(stream, 1, err)) > 0) {
        ssize_t written = write(fd, stream->buffer + stream->at, stream->end - stream->at);

        if (written < 0)
            return error_errno(err, "cannot write the temporary copy %s", path);
        stream->at += written;
    }
    return more;
}

int seekable_read(struct reading *reading, seekable_fn *read, struct error *err)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX + 2];
    int status, fd;

    if (reading->path && !reading->lines.stream->below) {
        /* Names such as file:x, :memory: and -x have a meaning of their own to those who open it.
         */
        snprintf(path, sizeof path, "%s%s", *reading->path == '/' ? "" : "./", reading->path);
        return read(reading, path, err);
    }
    snprintf(path, sizeof path, "%s/iogate-import-XXXXXX", folder && *folder ? folder : "/tmp");
    if ((fd = mkostemp(path, O_CLOEXEC)) < 0)
        return error_errno(err, "cannot create the temporary copy %s", path);
    status = copy_stream(reading->lines.stream, fd, path, err);
    close(fd);
    if (status == 0)
        status = read(reading, path, err);
    unlink(path);
    return status;
}
