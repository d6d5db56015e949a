/* The files of a spool folder. */
#include "daemon/history/spool_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/array.h"
#include "knowledgebase/import/import.h"
#include "readers/reader.h"

struct spool_path spool_path(const char *folder, const char *name)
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

int spool_list(struct spool_files *files, struct error *err)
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

static int64_t written_ms(void *arg)
{
    return ((const struct spool_file *)arg)->written_ms;
}

int spool_read(const char *path, struct spool_file *file, const char *timezone,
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
int spool_move(const char *path, const char *name, const char *folder, const char *part,
               struct error *err)
{
    struct spool_path into = spool_path(folder, part), to = spool_path(into.text, name);
    char numbered[NAME_MAX + 1];

    if (mkdir(into.text, 0755) < 0 && errno != EEXIST)
        return error_errno(err, "cannot create %s", into.text);
    for (unsigned number = 1; access(to.text, F_OK) == 0; number++) {
        snprintf(numbered, sizeof numbered, "%u-%.240s", number, name);
        to = spool_path(into.text, numbered);
    }
    return rename(path, to.text) < 0 ? error_errno(err, "cannot move %s to %s", path, to.text) : 0;
}

/* All in one import, since a file seldom fills a block. A file that no longer reads is set aside,
 * so that the next try can store the others. */
static int import_files(const char *spool, struct spool_files *files, const char *timezone,
                        struct kb_import *import, struct error *err)
{
    const struct record_sink discard = {0}, sink = kb_import_sink(import);
    struct kb_import_counts counts;

    for (size_t i = 0; i < files->count; i++) {
        struct spool_file *file = &files->items[i];
        struct spool_path path = spool_path(files->folder, file->name);

        if (spool_read(path.text, file, timezone, &sink, err) == 0)
            continue;
        if (spool_read(path.text, file, timezone, &discard, err) < 0)
            spool_move(path.text, file->name, spool, SPOOL_REJECTED, err);
        return -1;
    }
    return kb_import_commit(import, &counts, err);
}

int spool_store(const char *folder, const char *timezone, struct kb *kb, struct error *err)
{
    struct spool_files files = {0};
    struct kb_import *import;
    int result;

    snprintf(files.folder, sizeof files.folder, "%s/" SPOOL_TAKEN, folder);
    if (spool_list(&files, err) < 0)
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
        if (unlink(spool_path(files.folder, files.items[i].name).text) < 0)
            result = error_errno(err, "cannot remove %s/%s", files.folder, files.items[i].name);
    free(files.items);
    return result;
}
