/* The source that takes files from a spool folder. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "daemon/history/spool_folder.h"
#include "daemon/sources/source_types.h"

#define SETTLE_S 0.5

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

static int take_file(struct source *source, struct spool_file *file, struct error *err)
{
    const struct record_sink discard = {0};
    struct source_output unrecorded = {.tracker = source->output.tracker};
    const struct record_sink table = source_output_sink(&unrecorded);
    const char *folder = source->settings.path, *timezone = source->history.timezone;
    struct spool_path path = spool_path(folder, file->name);

    if (!is_complete(path.text, file, source->settings.timeout_s))
        return 0;
    /* Twice, because a bad file counts for nothing, even up to its bad line. */
    if (spool_read(path.text, file, timezone, &discard, err) == 0 &&
        spool_read(path.text, file, timezone, &table, err) == 0)
        return spool_move(path.text, file->name, folder, SPOOL_TAKEN, err);
    diag_limited(&source->bad_input, "%s; the file goes to %s/" SPOOL_REJECTED, err->text, folder);
    return spool_move(path.text, file->name, folder, SPOOL_REJECTED, err);
}

int source_read_spool(struct source *source, struct error *err)
{
    struct spool_files files = {0};
    struct error cause;
    int result;

    snprintf(files.folder, sizeof files.folder, "%s", source->settings.path);
    result = spool_list(&files, err);
    for (size_t i = 0; i < files.count && source_sleep(source, 0); i++)
        if (take_file(source, &files.items[i], &cause) < 0)
            result = error_set(err, "%s", cause.text);
    free(files.items);
    return result;
}
