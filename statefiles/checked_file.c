/* A versioned, checksummed file of lines. */
#include "statefiles/checked_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/state.h"
#include "common/text.h"
#include "statefiles/files.h"

#define TRAILER_LENGTH (sizeof "end 0123456789abcdef\n" - 1)

static void make_trailer(char trailer[TRAILER_LENGTH + 1], const char *text, size_t length)
{
    snprintf(trailer, TRAILER_LENGTH + 1, "end %016" PRIx64 "\n",
             hash_bytes(HASH_START, text, length));
}

static char *compose(const struct checked_file_format *format, checked_file_print_fn *print,
                     const void *arg, size_t *length)
{
    char trailer[TRAILER_LENGTH + 1];
    char *text = NULL;
    FILE *out = open_memstream(&text, length);
    bool failed;

    if (!out)
        return NULL;
    fprintf(out, "iogate %s %d\n", format->kind, format->version);
    print(out, arg);
    if (fflush(out) == 0) {
        make_trailer(trailer, text, *length);
        fputs(trailer, out);
    }
    failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static void sync_folder(const char *state_dir)
{
    int fd = open(state_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static int replace(const char *state_dir, const struct checked_file_format *format,
                   const char *text, size_t length, struct error *err)
{
    struct state_path path = state_path(state_dir, format->name);
    struct state_path temporary = path;
    int fd, status = 0;

    text_append(temporary.text, sizeof temporary.text, ".new");
    unlink(temporary.text); /* left by a writer that was killed */
    if ((fd = files_create(state_dir, temporary.text, O_WRONLY, err)) < 0)
        return -1;
    if (files_write_all(fd, text, length) < 0 || (format->durable && fsync(fd) < 0))
        status = error_errno(err, "cannot write %s", path.text);
    if (close(fd) < 0 && status == 0)
        status = error_errno(err, "cannot write %s", path.text);
    if (status == 0 && rename(temporary.text, path.text) < 0)
        status = error_errno(err, "cannot replace %s", path.text);
    if (status < 0)
        unlink(temporary.text);
    else if (format->durable)
        sync_folder(state_dir);
    return status;
}

int checked_file_write(const char *state_dir, const struct checked_file_format *format,
                       checked_file_print_fn *print, const void *arg, struct error *err)
{
    size_t length = 0;
    char *text = compose(format, print, arg, &length);
    int status;

    if (!text)
        return error_no_memory(err);
    if (length > CHECKED_FILE_MAX_BYTES)
        status = error_set(err, "the %s would be over %d MiB", format->kind,
                           CHECKED_FILE_MAX_BYTES >> 20);
    else
        status = replace(state_dir, format, text, length, err);
    free(text);
    return status;
}

static char *read_whole(const char *path, size_t *length, struct error *err)
{
    int fd = files_open_trusted(path, O_RDONLY, length, err);
    char *text;
    size_t used = 0;
    ssize_t got = 0;

    if (fd < 0)
        return NULL;
    text = *length <= CHECKED_FILE_MAX_BYTES ? calloc(1, *length + 1) : NULL;
    while (text && used < *length && (got = read(fd, text + used, *length - used)) > 0)
        used += got;
    if (*length > CHECKED_FILE_MAX_BYTES)
        errno = EFBIG;
    if (!text || got < 0) {
        error_format_errno(err, "cannot read %s", path);
        free(text);
        text = NULL;
    }
    close(fd);
    return text;
}

static int check(const char *path, const struct checked_file_format *format, const char *text,
                 size_t length, struct error *err)
{
    char start[64], trailer[TRAILER_LENGTH + 1];
    size_t start_length = snprintf(start, sizeof start, "iogate %s ", format->kind);
    long version;

    if (length < start_length + TRAILER_LENGTH || strncmp(text, start, start_length) != 0)
        return error_set(err, "%s is damaged: it does not start like an iogate %s", path,
                         format->kind);
    version = strtol(text + start_length, NULL, 10);
    if (version < 1 || version > format->version)
        return error_set(err, "%s has format %ld, and this iogate reads up to %d", path, version,
                         format->version);
    make_trailer(trailer, text, length - TRAILER_LENGTH);
    if (strlen(text) != length || strcmp(trailer, text + length - TRAILER_LENGTH) != 0)
        return error_set(err, "%s is damaged: its checksum is wrong", path);
    return 0;
}

int checked_file_read(const char *state_dir, const struct checked_file_format *format,
                      checked_file_line_fn *visit, void *arg, struct error *err)
{
    struct state_path path = state_path(state_dir, format->name);
    size_t length;
    char *text = read_whole(path.text, &length, err);
    char *rest = text;
    int status;

    if (!text)
        return -1;
    if ((status = check(path.text, format, text, length, err)) == 0)
        text[length - TRAILER_LENGTH] = '\0';
    for (size_t number = 1; status == 0 && rest && *rest; number++) {
        const char *line = strsep(&rest, "\n");

        if (number > 1 && visit(arg, line, err) < 0)
            status = error_prefix(err, "%s:%zu", path.text, number);
    }
    free(text);
    errno = EINVAL;
    return status;
}
