/* The journal. Each file starts with "iogate journal 1 ID"; each line ends with its checksum. */
#include "statefiles/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/hash.h"
#include "common/state.h"
#include "statefiles/files.h"

#define OLD_JOURNAL STATE_JOURNAL ".old"
#define HEAD_START "iogate journal 1 "
#define HEAD_LENGTH (sizeof HEAD_START "0123456789abcdef\n" - 1)
#define SUM_LENGTH (sizeof "\t0123456789abcdef\n" - 1)
#define MAX_LINE_BYTES 16384

struct journal_file {
    FILE *stream; /* NULL if it is absent */
    uint64_t id;
};

struct journal_visitor {
    journal_visit_fn *decision;
    journal_tag_fn *tag; /* may be NULL */
    void *arg;
};

/* The file's id, or 0 if its head is not whole. */
static uint64_t read_id(int fd)
{
    char head[HEAD_LENGTH + 1] = "";

    if (pread(fd, head, HEAD_LENGTH, 0) != HEAD_LENGTH || head[HEAD_LENGTH - 1] != '\n' ||
        strncmp(head, HEAD_START, strlen(HEAD_START)) != 0)
        return 0;
    return strtoull(head + strlen(HEAD_START), NULL, 16);
}

static int start_file(const char *state_dir, const char *path, struct error *err)
{
    double now_s[] = {clock_now_s(), clock_steady_s()};
    char head[HEAD_LENGTH + 1];
    int fd = files_create(state_dir, path, O_RDWR | O_APPEND, err);

    snprintf(head, sizeof head, HEAD_START "%016" PRIx64 "\n",
             hash_bytes(HASH_START, now_s, sizeof now_s) | 1);
    if (fd >= 0 && files_write_all(fd, head, HEAD_LENGTH) < 0) {
        error_format_errno(err, "cannot write %s", path);
        close(fd);
        return -1;
    }
    return fd;
}

/* Opens the file to append to. `truncated` says that a full disk cut its last line short. */
static int open_for_append(const char *state_dir, bool *truncated, struct error *err)
{
    struct state_path path = state_path(state_dir, STATE_JOURNAL);
    struct error refusal;
    size_t size = 0;
    int fd = files_open_trusted(path.text, O_RDWR | O_APPEND | O_NOFOLLOW, &size, &refusal);
    bool intact = fd >= 0 && read_id(fd) != 0;
    char last;

    if (fd < 0)
        return errno == ENOENT ? start_file(state_dir, path.text, err)
                               : error_set(err, "%s", refusal.text);
    if (intact && size < JOURNAL_FILE_BYTES) {
        *truncated = pread(fd, &last, 1, (off_t)size - 1) != 1 || last != '\n';
        return fd;
    }
    close(fd);
    if ((intact ? rename(path.text, state_path(state_dir, OLD_JOURNAL).text) : unlink(path.text)) <
        0)
        return error_errno(err, "cannot set %s aside", path.text);
    return start_file(state_dir, path.text, err);
}

static void make_sum(char sum[SUM_LENGTH + 1], const char *line, size_t length)
{
    snprintf(sum, SUM_LENGTH + 1, "\t%016" PRIx64 "\n", hash_bytes(HASH_START, line, length));
}

/* Frees `line`, which is NULL if memory ran out. */
static int append_line(int fd, char *line)
{
    char sum[SUM_LENGTH + 1];
    int status = -1;

    if (line) {
        make_sum(sum, line, strlen(line));
        if (files_write_all(fd, line, strlen(line)) == 0)
            status = files_write_all(fd, sum, SUM_LENGTH);
    }
    free(line);
    return status;
}

/* One of the two arrays is NULL. */
static int append(const char *state_dir, const struct decision *decisions, const struct tag *tags,
                  size_t count, struct error *err)
{
    bool truncated = false;
    int fd, status;

    if (files_prepare_controller(state_dir, err) < 0 ||
        (fd = open_for_append(state_dir, &truncated, err)) < 0)
        return -1;
    status = truncated ? files_write_all(fd, "\n", 1) : 0;
    for (size_t i = 0; status == 0 && i < count; i++)
        status = append_line(fd, tags ? tag_encode(&tags[i]) : decision_encode(&decisions[i]));
    if (status < 0)
        error_format_errno(err, "cannot write %s", state_path(state_dir, STATE_JOURNAL).text);
    close(fd);
    return status;
}

int journal_append(const char *state_dir, const struct decision *decisions, size_t count,
                   struct error *err)
{
    return append(state_dir, decisions, NULL, count, err);
}

int journal_append_tags(const char *state_dir, const struct tag *tags, size_t count,
                        struct error *err)
{
    return append(state_dir, NULL, tags, count, err);
}

static int open_for_reading(const char *state_dir, const char *name, struct journal_file *file,
                            struct error *err)
{
    size_t size;
    int fd = files_open_trusted(state_path(state_dir, name).text, O_RDONLY, &size, err);

    if (fd < 0)
        return errno == ENOENT ? 0 : -1;
    file->id = read_id(fd);
    file->stream = file->id ? fdopen(fd, "r") : NULL;
    if (!file->stream)
        close(fd);
    return file->id && !file->stream ? error_no_memory(err) : 0;
}

/* True if the checksum is right, which is then cut off. */
static bool strip_sum(char *line)
{
    size_t length = strlen(line);
    char sum[SUM_LENGTH + 1];

    if (length < SUM_LENGTH)
        return false;
    length -= SUM_LENGTH;
    make_sum(sum, line, length);
    if (strcmp(line + length, sum) != 0)
        return false;
    line[length] = '\0';
    return true;
}

static int visit_line(const struct journal_visitor *visitor, const char *line, struct error *err)
{
    struct decision decision;
    struct tag tag;

    if (decision_decode(&decision, line, NULL) == 0)
        return visitor->decision(visitor->arg, &decision, err);
    if (visitor->tag && tag_decode(&tag, line, NULL) == 0)
        return visitor->tag(visitor->arg, &tag, err);
    return 0;
}

static int read_file(const struct journal_file *file, struct journal_cursor *cursor,
                     const struct journal_visitor *visitor, struct error *err)
{
    char line[MAX_LINE_BYTES];

    if (!file->stream)
        return 0;
    if (cursor->file_id != file->id)
        *cursor = (struct journal_cursor){file->id, HEAD_LENGTH};
    if (fseeko(file->stream, (off_t)cursor->offset, SEEK_SET) < 0)
        return error_errno(err, "cannot read the journal");
    /* A line that runs into the end of the file is still being written. */
    while (fgets(line, sizeof line, file->stream) && !feof(file->stream)) {
        if (strip_sum(line) && visit_line(visitor, line, err) < 0)
            return -1;
        cursor->offset = ftello(file->stream);
    }
    return ferror(file->stream) ? error_errno(err, "cannot read the journal") : 0;
}

int journal_read(const char *state_dir, struct journal_cursor *cursor, journal_visit_fn *visit,
                 void *arg, struct error *err)
{
    return journal_read_all(state_dir, cursor, visit, NULL, arg, err);
}

int journal_read_all(const char *state_dir, struct journal_cursor *cursor, journal_visit_fn *visit,
                     journal_tag_fn *visit_tag, void *arg, struct error *err)
{
    const struct journal_visitor visitor = {visit, visit_tag, arg};
    struct journal_file current = {0}, old = {0};
    /* In this order a rotation in between shows one file twice, and the cursor skips the repeat. */
    int status = open_for_reading(state_dir, STATE_JOURNAL, &current, err);

    if (status == 0 && (!current.stream || cursor->file_id != current.id))
        status = open_for_reading(state_dir, OLD_JOURNAL, &old, err);
    if (status == 0)
        status = read_file(&old, cursor, &visitor, err);
    if (status == 0)
        status = read_file(&current, cursor, &visitor, err);
    if (old.stream)
        fclose(old.stream);
    if (current.stream)
        fclose(current.stream);
    return status;
}
