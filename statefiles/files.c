/* File operations that the state files share. */
#include "statefiles/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/state.h"

int files_open_trusted(const char *path, int flags, size_t *size, struct error *err)
{
    int fd = open(path, flags | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return error_errno(err, "cannot open %s", path);
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        error_format(err, "%s is not a regular file", path);
    } else if (status.st_mode & S_IWOTH) {
        error_format(err, "%s can be written by anyone: run chmod o-w on it", path);
    } else {
        *size = status.st_size;
        return fd;
    }
    close(fd);
    errno = EINVAL;
    return -1;
}

int files_create(const char *state_dir, const char *path, int flags, struct error *err)
{
    int fd = open(path, flags | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

    if (fd < 0)
        return error_errno(err, "cannot create %s", path);
    if (fchmod(fd, 0644) < 0)
        error_format_errno(err, "cannot set the mode of %s", path);
    else if (state_adopt(state_dir, fd, err) == 0)
        return fd;
    close(fd);
    unlink(path);
    return -1;
}

int files_write_all(int fd, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t written = write(fd, bytes, length);

        if (written < 0 && errno != EINTR)
            return -1;
        if (written > 0) {
            bytes += written;
            length -= written;
        }
    }
    return 0;
}

int files_prepare_controller(const char *state_dir, struct error *err)
{
    struct state_path path = state_path(state_dir, STATE_CONTROLLER);

    if (mkdir(path.text, 0755) < 0 && errno != EEXIST)
        return error_errno(err, "cannot create %s, which SlurmUser must own", path.text);
    return 0;
}
