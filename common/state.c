/* The state folder. */
#include "common/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"

#define LOCK_RETRY_US 20000

const char *state_default_dir(void)
{
    const char *dir = getenv("IOGATE_STATE");

    return dir && *dir ? dir : IOGATE_DEFAULT_STATE;
}

struct state_path state_path(const char *state_dir, const char *name)
{
    struct state_path path;

    snprintf(path.text, sizeof path.text, "%.*s/%s", STATE_DIR_MAX, state_dir, name);
    return path;
}

/* Whatever the umask, since SlurmUser must be able to read in it. */
static int make_folder(const char *path)
{
    struct stat made;

    if (mkdir(path, 0755) < 0)
        return errno == EEXIST ? 0 : -1;
    return stat(path, &made) < 0 ? -1 : chmod(path, (made.st_mode & S_ISGID) | 0755);
}

int state_create(const char *state_dir, struct error *err)
{
    struct state_path path = state_path(state_dir, "");
    struct stat status;

    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (stat(path.text, &status) < 0 && make_folder(path.text) < 0)
            return error_errno(err, "cannot create the state folder %s", state_dir);
        *slash = '/';
    }
    if (stat(path.text, &status) < 0)
        return error_errno(err, "cannot use %s as the state folder", state_dir);
    return 0;
}

int state_adopt(const char *state_dir, int fd, struct error *err)
{
    struct stat folder;

    if (geteuid() != 0)
        return 0;
    if (stat(state_dir, &folder) < 0 || fchown(fd, folder.st_uid, folder.st_gid) < 0)
        return error_errno(err, "cannot hand a new file to the owner of %s", state_dir);
    return 0;
}

static int open_lock(const char *state_dir, const char *path, struct error *err)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd >= 0 && state_adopt(state_dir, fd, err) < 0) {
        close(fd);
        return -1;
    }
    if (fd < 0 && errno == EEXIST)
        fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? error_errno(err, "cannot open %s", path) : fd;
}

int state_lock(const char *state_dir, const char *name, double wait_s, struct error *err)
{
    struct state_path path = state_path(state_dir, name);
    double deadline_s = clock_steady_s() + wait_s;
    int fd;

    text_append(path.text, sizeof path.text, ".lock");
    if ((fd = open_lock(state_dir, path.text, err)) < 0)
        return -1;
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        int cause = errno;

        if (cause != EWOULDBLOCK || clock_steady_s() >= deadline_s) {
            close(fd);
            errno = cause;
            return cause == EWOULDBLOCK ? error_set(err, "another process holds %s", path.text)
                                        : error_errno(err, "cannot lock %s", path.text);
        }
        usleep(LOCK_RETRY_US);
    }
    return fd;
}
