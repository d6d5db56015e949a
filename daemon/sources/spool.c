/* Takes files from a spool folder. */
#include "daemon/sources/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "daemon/sources/source.h"
#include "knowledgebase/import/import.h"

#define TAKEN "taken"
#define REJECTED "rejected"
#define SETTLE_S 0.5

struct spool_file {
    char name[NAME_MAX + 1];
    int64_t written_ms;
    bool empty;
};

struct spool_files {
    char folder[PATH_MAX / 2];
    struct spool_file *items; /* oldest first */
    size_t count, capacity;
};

struct spool_path {
    char text[PATH_MAX];
};

static struct spool_path path_in(const char *folder, const char *name)
{
    struct spool_path path;

    snprintf(path.text, sizeof path.text, "%.*s/%.*s", PATH_MAX / 2, folder, NAME_MAX, name);
    return path;
}

/* The names under which rsync, editors and careful senders write a file before renaming it. */
static bool is_temporary(const char *name)
{
    const char *suffix = strrchr(name, '.');

    return name[0] == '.' || (suffix && (!strcmp(suffix, ".tmp") || !strcmp(suffix, ".part")));
}

static int by_age(const void *left, const void *right)
{
    const struct spool_file *a = left, *b = right;

    if (a->written_ms != b->written_ms)
        return a->written_ms < b->written_ms ? -1 : 1;
    return strverscmp(a->name, b->name);
}

static int list_files(struct spool_files *files, struct error *err)
{
    DIR *dir = opendir(files->folder);
    struct dirent *entry;
    struct stat status;

    if (!dir)
        return error_errno(err, "cannot read the spool folder %s", files->folder);
    while ((entry = readdir(dir))) {
        struct spool_file *file;

        if (is_temporary(entry->d_name) ||
            fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
            !S_ISREG(status.st_mode))
            continue;
        if (ARRAY_RESERVE(files->items, files->capacity, files->count + 1) < 0)
            break; /* the rest will be there next time */
        file = &files->items[files->count++];
        snprintf(file->name, sizeof file->name, "%s", entry->d_name);
        file->written_ms = status.st_mtim.tv_sec * 1000LL + status.st_mtim.tv_nsec / 1000000;
        file->empty = status.st_size == 0;
    }
    closedir(dir);
    if (files->count > 0)
        qsort(files->items, files->count, sizeof *files->items, by_age);
    return 0;
}

/* NFS refuses most leases with the same error as a file that is in use. */
static bool is_on_nfs(int fd)
{
    struct statfs filesystem;

    return fstatfs(fd, &filesystem) == 0 && filesystem.f_type == NFS_SUPER_MAGIC;
}

/* Linux refuses a read lease while a file is open for writing. Where leases are not to be had
 * (another user's file, NFS) the file's age must do. An empty file may be about to be filled. */
static bool is_complete(const char *path, const struct spool_file *file, double timeout_s)
{
    double age_s = fabs(clock_now_s() - (double)file->written_ms / 1000);
    bool in_use;
    int fd;

    if (age_s < (file->empty ? timeout_s : SETTLE_S))
        return false;
    if ((fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return errno != ENOENT; /* the reader will say what is wrong */
    in_use = fcntl(fd, F_SETLEASE, F_RDLCK) < 0 && errno == EAGAIN && !is_on_nfs(fd);
    close(fd);
    return !in_use;
}

static int64_t written_ms(void *arg)
{
    return ((const struct spool_file *)arg)->written_ms;
}

/* Counters without a time get the file's, which is the same at each reading. */
static int read_file(const char *path, struct spool_file *file, const char *timezone,
                     const struct record_sink *sink, struct error *err)
{
    struct reader_options options = {
        .timezone = *timezone ? timezone : NULL,
        .collector_ms = written_ms,
        .collector_arg = file,
    };
    struct reader_report report;

    return reader_read_file(path, &options, sink, &report, err);
}

/* Senders may use one name again and again, so a name that is taken gets a number in front. */
static int move_file(const char *path, const char *name, const char *folder, const char *part,
                     struct error *err)
{
    struct spool_path into = path_in(folder, part), to = path_in(into.text, name);
    char numbered[NAME_MAX + 1];

    if (mkdir(into.text, 0755) < 0 && errno != EEXIST)
        return error_errno(err, "cannot create %s", into.text);
    for (unsigned number = 1; access(to.text, F_OK) == 0; number++) {
        snprintf(numbered, sizeof numbered, "%u-%.240s", number, name);
        to = path_in(into.text, numbered);
    }
    return rename(path, to.text) < 0 ? error_errno(err, "cannot move %s to %s", path, to.text) : 0;
}

static int take_file(struct source *source, struct spool_file *file, struct error *err)
{
    const struct record_sink nowhere = {0};
    struct relay unrecorded = {.tracker = source->relay.tracker};
    const struct record_sink table = relay_sink(&unrecorded);
    const char *folder = source->settings.path, *timezone = source->history.timezone;
    struct spool_path path = path_in(folder, file->name);

    if (!is_complete(path.text, file, source->settings.timeout_s))
        return 0;
    /* Twice, because a bad file counts for nothing, even up to its bad line. */
    if (read_file(path.text, file, timezone, &nowhere, err) == 0 &&
        read_file(path.text, file, timezone, &table, err) == 0)
        return move_file(path.text, file->name, folder, TAKEN, err);
    diag_limited(&source->bad_input, "%s; the file goes to %s/" REJECTED, err->text, folder);
    return move_file(path.text, file->name, folder, REJECTED, err);
}

int source_read_spool(struct source *source, struct error *err)
{
    struct spool_files files = {0};
    struct error cause;
    int result;

    snprintf(files.folder, sizeof files.folder, "%s", source->settings.path);
    result = list_files(&files, err);
    for (size_t i = 0; i < files.count && source_sleep(source, 0); i++)
        if (take_file(source, &files.items[i], &cause) < 0)
            result = error_set(err, "%s", cause.text);
    free(files.items);
    return result;
}

/* All in one import, since a file seldom fills a block. A file that no longer reads is set aside,
 * so that the next try can store the others. */
static int import_files(const char *spool, struct spool_files *files, const char *timezone,
                        struct kb_import *import, struct error *err)
{
    const struct record_sink nowhere = {0}, sink = kb_import_sink(import);
    struct kb_import_counts counts;

    for (size_t i = 0; i < files->count; i++) {
        struct spool_file *file = &files->items[i];
        struct spool_path path = path_in(files->folder, file->name);

        if (read_file(path.text, file, timezone, &sink, err) == 0)
            continue;
        if (read_file(path.text, file, timezone, &nowhere, err) < 0)
            move_file(path.text, file->name, spool, REJECTED, err);
        return -1;
    }
    return kb_import_commit(import, &counts, err);
}

int spool_store(const char *folder, const char *timezone, struct kb *kb, struct error *err)
{
    struct spool_files files = {0};
    struct kb_import *import;
    int result;

    snprintf(files.folder, sizeof files.folder, "%s/" TAKEN, folder);
    if (list_files(&files, err) < 0)
        return errno == ENOENT ? 0 : -1;
    if (files.count == 0)
        return 0;
    if ((import = kb_import_begin(kb, err))) {
        result = import_files(folder, &files, timezone, import, err);
        kb_import_destroy(import);
    } else {
        result = -1;
    }
    for (size_t i = 0; i < files.count && result == 0; i++)
        if (unlink(path_in(files.folder, files.items[i].name).text) < 0)
            result = error_errno(err, "cannot remove %s/%s", files.folder, files.items[i].name);
    free(files.items);
    return result;
}
